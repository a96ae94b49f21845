import { expect, test } from 'bun:test'
import { suggestionsFor } from '../../../src/permissions/decide'
import { isBroad } from '../../../src/permissions/shell/suggest'
import { bash, policyFor } from '../policy'
import { generate } from './grammar'
import { expectVerdict } from './table'

const suggested = (script: string) => suggestionsFor(bash(policyFor(), script))

test.each([
  ['npm test -- a.test.ts', ['npm test *']],
  ['npm run build 2>&1 | tail', ['npm run build *']],
  ['timeout 60 pytest -x', ['pytest *']],
  ['git add . && git commit -m x', ['git add *', 'git commit *']],
  ['git push origin main', ['git push origin main']],
  ['node build.js --fast', ['node build.js *']],
  ['node -e 1', ['node -e 1']],
  ['python -m pytest a', ['python -m pytest *']],
  ['python -m pip install x', ['python -m pip install x']],
  ['uv run python x.py', ['uv run python x.py']],
  ['go run main.go a', ['go run main.go *']],
  ['yarn node x.js', ['yarn node x.js']],
  ['env X=1 make test', ['X=1 make test *']],
  ["foo 'a (b)' c", ["foo 'a (b)' c"]],
  ['for i in 1 2; do make test; done', ['make test *']],
  ["git commit -F - <<'EOF'\nrm it\nEOF", ['git commit *']],
])('the rules offered for %j are narrow, and cover it', (script, patterns) => {
  const allow = patterns.map((pattern) => `Bash(${pattern})`)
  expect(suggested(script)).toEqual(allow)
  expectVerdict(policyFor({ allow }), 'allow', [script])
})

test.each([
  "python - <<'EOF'\nprint(1)\nEOF",
  "bash <<'EOF'\nmake\nEOF",
  'for f in a b; do foo $f; done',
  'rm *.o',
  'make test; $X',
])('no rule is offered for %j', (script) => expect(suggested(script)).toEqual([]))

test('an offered rule covers the next call, and not another subcommand', () => {
  const policy = policyFor({ allow: suggested('npm test -- a.test.ts') })
  expectVerdict(policy, 'allow', ['npm test -- b.test.ts'])
  expectVerdict(policy, 'ask', ['npm publish'])
})

test('the rules offered for generated scripts load, and allow their script', () => {
  const offers = generate(1, 300)
    .map((script) => ({ script, allow: suggested(script) }))
    .filter(({ allow }) => allow.length > 0)
  const problems: string[] = []
  for (const { script, allow } of offers) expectVerdict(policyFor({ allow, problems }), 'allow', [script])
  expect(problems).toEqual([])
  expect(offers.length).toBeGreaterThan(75)
}, 60_000)

test('a pattern is broad when it lets the model choose the code', () => {
  const broad =
    '*,* --version,py*,node *,/usr/bin/python3 *,X=1 node *,python -c *,python -m *,bash *,sudo *,npx *,npx tsx *,npm *,npm run *,uv run python *,yarn node *,go run *,git -c *'
  const narrow =
    'node,node build.js *,python -m pytest *,npm test *,npm run lint *,uv run pytest *,npx tsc *,git commit *,pytest *'
  expect(broad.split(',').filter((pattern) => !isBroad(pattern))).toEqual([])
  expect(narrow.split(',').filter(isBroad)).toEqual([])
})
