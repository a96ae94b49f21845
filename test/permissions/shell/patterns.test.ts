import { expect, test } from 'bun:test'
import { USER_MODES } from '../../../src/core/permission'
import { allMatch } from '../../../src/permissions/shell/judge'
import { bash, policyFor } from '../policy'
import { expectVerdict, lines } from './table'

const allowing = (...patterns: string[]) => policyFor({ allow: patterns.map((pattern) => `Bash(${pattern})`) })
const denying = (pattern: string) => policyFor({ allow: ['Bash'], deny: [`Bash(${pattern})`] })

test.each([
  ['foo *', ['foo', 'foo a'], ['foobar', 'foo:x']],
  ['foo:*', ['foo', 'foo a'], ['foobar', 'foo:x']],
  ['npm run test:*', ['npm run test -- a'], ['npm run test:unit']],
  ['foo*', ['foobar'], ['fo']],
  ['bar * main', ['bar x main', 'bar x y main'], ['bar main']],
  ['* --version', ['baz --version'], ['baz', 'X=1 baz --version']],
  ['bar:* x', ['bar:a x'], ['bar a x']],
  // Quotes and spacing change nothing that the program sees.
  ['baz a', ['baz a', 'baz a 2>&1', "baz 'a'", 'baz  a'], ['baz a b', '"baz a"', 'xargs baz a']],
  ['foo a && bar b', ['foo a && bar b'], ['foo a', 'foo a && bar b c']],
  ['X=1 baz *', ['X=1 baz q', 'env X=1 baz q'], ['baz q', 'X=2 baz q', 'X=1 Y=1 baz q']],
  ['X=* baz *', ['X=2 baz q'], ['X=1 rm baz q', 'X=1 PATH=. baz q']],
  ['git log *', ['git log -5 | head -2', 'git --no-pager log'], ['git logs']],
  ['grep *', ['grep -E "a|b" /f', `grep '"k":' /f`], ['grep a /f | b']],
  ['make *', ['CI=1 make test', '# build it\nmake test'], ['PATH=./bin make test']],
])('the pattern %s allows what it spells, and no more', (pattern, allowed, asked) => {
  expectVerdict(allowing(pattern), 'allow', allowed)
  expectVerdict(allowing(pattern), 'ask', asked)
})

const ONLY_FOO = lines`
  foo a && foo b
  foo a | head -1
  foo "a && bar"
  "foo" a
  f\oo a
  foo *.txt
  foo $HOME
  foo {a,b}
  foo -n 5 \¶  > /dev/null
  foo a &
  (foo a)
  { foo a; }
  if foo a; then foo b; fi
  for i in 1 2; do foo a && foo b; done
  for i in 1 2; do (cd src && foo a); done
  while foo a; do break; done
  case a in a) foo a;; esac
  NODE_ENV=test LANG=C CI=1 foo a
  env foo
  env CI=1 foo
  timeout 5 foo
  time foo
  nice -n 5 foo
  nohup foo
  stdbuf -oL foo
  command foo
  xargs foo
  xargs -n1 foo
  find . -name a -exec foo {} \;
  bash -c "foo a"
  sh -c 'timeout 5 bash -c "foo a"'
  eval foo a
  foo > /dev/null 2>&1
  foo >&2
  foo < a.txt
  foo <<'EOF'¶$(bar)¶EOF
  foo <<EOF¶plain text¶EOF
  foo -m "$(cat <<'EOF'¶it's (text)¶EOF¶)"
  foo <(foo b)
  foo a # && bar`

const MORE_THAN_FOO = lines`
  foo a && bar
  foo a; bar
  foo a | bar
  foo a¶bar
  foo $(foo b)
  foo \`foo b\`
  foo "$X"
  bar $(foo a)
  ./foo a
  /abs/foo a
  X=1 foo
  PATH=. foo
  PATH=. timeout 5 foo
  PATH=. bash -c foo
  env LD_PRELOAD=x foo
  PATH=.; foo
  for PATH in .; do foo; done
  ./env foo
  nice TZ=a/foo
  sudo foo
  sudo -s foo
  bash -lc foo
  bash <<'EOF'¶foo¶EOF
  trap foo EXIT
  f() { foo; }
  foo > out.txt
  foo >> out.txt
  foo &> out.txt
  foo >& out.txt
  foo <> out.txt
  { foo; } > out.txt
  foo < /etc/passwd
  foo < a.txt > /dev/stdin
  foo 3< a.txt > /dev/fd/3
  foo < a.txt >&0 > /dev/stdout
  foo <<EOF¶$X¶EOF
  bar <<EOF¶$(foo)¶EOF
  cd /elsewhere && foo`

test('a script runs when every part of it is allowed', () => expectVerdict(allowing('foo *'), 'allow', ONLY_FOO))

test('a script asks when any part of it is not allowed', () => expectVerdict(allowing('foo *'), 'ask', MORE_THAN_FOO))

test.each([...USER_MODES])('a denied command is found wherever it stands, in %s mode', (mode) =>
  expectVerdict({ ...denying('foo *'), mode }, 'deny', [...ONLY_FOO, ...MORE_THAN_FOO]),
)

test('a denied name that is only text stops nothing', () =>
  expectVerdict(
    denying('foo *'),
    'allow',
    lines`
    bar foo
    bar '$(foo)'
    bar # ; foo
    bar <<'EOF'¶$(foo)¶EOF
    command -v foo
    printf 'HOME is %s' "$X"`,
  ))

test.each(['git status; touch x', 'git status && touch x', 'git log $(touch x)'])(
  'a wildcard does not cover the second command of %s',
  (script) => {
    const { verdict, reason } = bash(allowing('git *'), script)
    expect(verdict).toBe('ask')
    expect(reason).toContain('`touch x`')
  },
)

test('an Edit rule covers a redirection', () => {
  const policy = policyFor({ allow: ['Bash(foo *)', 'Edit(out.txt)'] })
  expectVerdict(policy, 'allow', ['foo > out.txt', 'foo >> out.txt'])
  expectVerdict(policy, 'ask', ['foo > other.txt'])
})

test('an ask rule overrides the read-only list', () => expectVerdict(policyFor({ ask: ['Bash(ls *)'] }), 'ask', ['ls']))

test('a deny rule sees past global options', () => {
  expectVerdict(denying('git push *'), 'deny', [
    'git -C x push',
    '/usr/bin/git --git-dir x -P push',
    `git ${'-P '.repeat(50)}push`,
  ])
  expectVerdict(denying('git push *'), 'allow', [
    'git stash push',
    'git --no-pager stash push',
    'git -C "$X" status',
    'git commit -m "$X"',
  ])
  expectVerdict(denying('npm publish *'), 'deny', ['npm --prefix x publish', 'npm -s --tag=x publish'])
  expectVerdict(denying('npm publish *'), 'ask', [
    'npm -$X',
    'npm pub$X',
    'npm publis?',
    `npm ${'-s '.repeat(50)}publish`,
  ])
})

test('a deny rule can span a pipeline', () => {
  expectVerdict(denying('curl * | tar *'), 'deny', ['curl x | tar x'])
  expectVerdict(denying('curl * | tar *'), 'allow', ['curl x', 'tar x'])
})

const HIDDEN = [
  ...lines`
    $X a
    fo? a
    =foo a
    eval "$X"
    bash -c "$X"
    bash -o keyword -c 'foo PATH=.'
    echo x | sh
    echo x | bash //dev/stdin
    source <(echo x)
    env -S 'foo a'
    xargs -I@ @
    find . -exe? x \;
    find . -exec sh -c 'x {}' \;
    git $X
    git -c alias.x='!y' x
    alias x=y
    HOME=/x
    cat() { :; }
    x='a[$(y)]'; echo $((x))
    foo "$\¶(x)"
    2\¶>&1 x
    foo <<$(a)¶$(a)
    foo "\${x:-$'\x24(y)'}"
    foo "unclosed
    foo $(a
    if foo; then
    foo )`,
  ...['\0', '\r', '\x1b[2K', '\x7f'].map((character) => `foo a${character}b`),
  `${'eval '.repeat(20)}foo`,
  `${'foo $('.repeat(500)}foo${')'.repeat(500)}`,
]

test('what could run any command is never allowed by a pattern', () =>
  expectVerdict(allowing('foo *', '* a'), 'ask', HIDDEN))

test('what could run any command asks even in bypass mode, but only if some command is restricted', () => {
  const mode = 'bypassPermissions'
  expectVerdict(policyFor({ mode, deny: ['Bash(bar *)'] }), 'ask', HIDDEN)
  expectVerdict(policyFor({ mode, ask: ['Bash(bar *)'] }), 'ask', HIDDEN)
  expectVerdict(policyFor({ mode }), 'allow', HIDDEN)
})

test('invisible characters defeat a pattern, and not a rule for all of Bash', () => {
  const scripts = ['\u200b', '\u202e', '\u00a0', '\ufeff', '\u{e0041}'].map((character) => `foo a${character}b`)
  expectVerdict(allowing('foo *'), 'ask', scripts)
  expectVerdict(denying('bar *'), 'allow', scripts)
  expectVerdict(allowing('foo *'), 'allow', ['foo é 日本語', 'foo\ta'])
})

test.each(['; ', ' && ', ' | ', '\n'])('the last of 1,000 commands joined by %j is still judged', (separator) => {
  const policy = policyFor({ allow: ['Bash(foo *)'], deny: ['Bash(bar *)'] })
  const start = `foo a${separator}`.repeat(999)
  expect(['foo', 'baz', 'bar'].map((last) => bash(policy, start + last).verdict)).toEqual(['allow', 'ask', 'deny'])
})

test('a script is excluded from the sandbox only if all of it matches', () => {
  const scripts = ['docker ps', 'timeout 5 docker ps 2>/dev/null', 'docker ps; ls', 'docker ps > x', 'docker $X', '']
  const excluded = scripts.filter((script) => allMatch(['docker'], script, { cwd: '/w/app', home: '/w/home' }))
  expect(excluded).toEqual(scripts.slice(0, 2))
})
