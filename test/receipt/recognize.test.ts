import { expect, test } from 'bun:test'
import { watchChecks } from '../../src/permissions/shell/checks'

const ENDED = { code: 0, folder: '/' }

const rows = (table: string) => table.trim().split(/\s*\n\s*| {2,}/)
const checksIn = (script: string, patterns: string[] = []) =>
  watchChecks(script, { patterns, isZsh: false })
    ?.outcome([], ENDED)
    .checks.map(({ command }) => command) ?? []

test('the built-in list knows these', () => {
  const known = rows(`
    npm test  npm t  npm run test:unit  npm run -s lint  npm --prefix web run build  npm -w api test  npm test -- -v
    pnpm test  pnpm -w test  pnpm --filter api typecheck  pnpm vitest run  pnpm exec tsc --noEmit  yarn lint
    yarn workspace api test  yarn jest  bun test  bun run check  bunx biome check .  node --test  node --test test/
    npx jest  npx -y eslint@9 .  npx tsc -p tsconfig.json  ./node_modules/.bin/mocha  npx prettier --check .
    pytest -v  pytest "$FILE"  python -m pytest -x  python3.12 -m unittest  .venv/bin/python -m mypy src
    uv run pytest  uv run --with pytest python -m pytest  poetry run ruff check .  ruff format --check
    python manage.py test  coverage run -m pytest  go test ./...  go vet ./...  cargo +nightly clippy  cargo test -v
    cargo fmt --check  make  make -j 4  make -C lib  make clean test  cmake --build out  ./mvnw -q verify
    ./gradlew :app:testDebug  dotnet test  bundle exec rspec  CI=1 npm test  timeout 60 npm test  env CI=1 go test
    bash -c 'npm test'  sudo make check  npx tape test/*.js  nyc tape 'test/**/*.js'  npx uvu tests  npx qunit
  `)
  expect(known.map((script) => checksIn(script))).toEqual(known.map((script) => [script]))
})

test('and takes none of these for a check', () => {
  const others = rows(`
    echo npm test  grep -r pytest .  which tsc  command -v pytest  git commit -m 'npm test'  cat Makefile  # npm test
    npm install  npm ci  npm i -D jest  npm run dev  npm run  npm view eslint  pnpm add vitest  yarn  yarn add tsc
    pytest --version  tsc -v  tsc --init  npx eslint --help  npm test -- --help  pytest --collect-only  make -n
    make clean  make -C lib install  go run .  go mod tidy  cargo fmt  cargo add test  prettier --write .  ruff format
    python app.py pytest  python -m pip install pytest  uv run --with pytest app.py  uv add mypy  node test  test -f a
  `)
  expect(others.filter((script) => checksIn(script).length > 0)).toEqual([])
  expect(checksIn("cat <<'EOF'\nnpm test\nEOF")).toEqual([])
})

test('a pattern adds to the list, behind wrappers and runners too', () => {
  const patterns = ['./ci.sh *', 'bash scripts/smoke', 'audit:*']
  const known = ['./ci.sh', 'A=1 timeout 5 ./ci.sh "$X"', 'bash scripts/smoke', 'uv run audit all', 'npm test']
  expect(known.flatMap((script) => checksIn(script, patterns))).toEqual(known)
  expect(['cat ./ci.sh', 'bash scripts/smoke now', 'auditor'].flatMap((script) => checksIn(script, patterns))).toEqual(
    [],
  )
})

test('tells whether something else in the script may edit after the checks', () => {
  const mayEdit = (script: string) =>
    watchChecks(script, { patterns: [], isZsh: false })?.outcome([{ probe: 0, code: 0, folder: '/' }], ENDED)
      .mayEditAfterChecks
  const before = rows(`
    npm test  sed -i s/a/b/ x && npm test  cd web && npm test 2>&1 | tail -n 5  npm test | tee log; echo "$?"
    npm test > log 2>&1; tail "$LOG"; git status  (npm test) > log  echo a > x; npm test || exit 1
  `)
  const after = rows(`
    npm test && sed -i s/a/b/ x  npm test; echo a > x  npm test; ./generate  npm test; { echo a; } >> x
    ./generate & npm test  for f in a b; do npm test; rm $f; done  trap 'rm x' EXIT; npm test  npm test | xargs rm
    fix() { rm x; }; npm test; fix  npm test; rm x; false && npm test  npm test; find . -delete  npm test; $NEXT
    bash -c 'npm test; rm x'  npm test; sed $FLAGS x
  `)
  expect(before.filter((script) => mayEdit(script) !== false)).toEqual([])
  expect(after.filter((script) => mayEdit(script) !== true)).toEqual([])
})
