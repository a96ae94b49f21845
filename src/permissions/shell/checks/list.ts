/** The commands that are known to run tests, a linter, a type checker or a build. Each key names several programs. */

/** The name of a script or a target, such as `test:unit`, `lint-js` or `:app:testDebug`. */
const TASK =
  '(\\S*:)?(test\\S*|(lint|build|check|compile|verify|validate|type-?check|types|tsc|e2e|coverage|spec|vet)([:_-]\\S*)?)'

const first = (words: string) => new RegExp(`^(${words})( |$)`)
const any = (words: string) => new RegExp(`(^| )(${words})( |$)`)
const unless = (words: string) => new RegExp(`^(?!(${words})( |$))`)

const byProgram = <Value>(table: Record<string, Value>): ReadonlyMap<string, Value> =>
  new Map(Object.entries(table).flatMap(([names, value]) => names.split(' ').map((name) => [name, value] as const)))

/** What the operands must be, with the options left out. */
export const BY_OPERANDS = byProgram({
  'jest mocha ava tap tape uvu qunit jasmine tsc tsgo vue-tsc svelte-check eslint oxlint stylelint knip': /^/,
  'pytest py.test unittest doctest tox nox mypy pyright basedpyright pylint flake8 py_compile compileall': /^/,
  'rspec rubocop phpunit pest phpstan psalm phpcs ctest clang-tidy staticcheck shellcheck hadolint swiftlint': /^/,
  vitest: unless('list|init'),
  npm: first(`t|tst|test|(run|run-script) (${TASK}|ci)`),
  'pnpm yarn bun': first(`(workspace \\S+ )?(t|(run )?${TASK}|run ci)`),
  'turbo nx lerna composer hatch pdm poe': first(`(run )?${TASK}`),
  deno: first(`test|lint|check|task ${TASK}`),
  biome: first('check|lint|ci'),
  'ruff ty pyrefly': first('check'),
  'playwright vite next astro ng': first('test|build|lint|check'),
  'cypress golangci-lint pre-commit': first('run'),
  'python django-admin': first('((\\S*/)?(manage|setup)\\.py (test|check|build))|test$'),
  go: first('test|build|vet'),
  cargo: first('test|t|build|b|check|c|clippy|nextest run'),
  'make gmake ninja': any(`^$|all|ci|${TASK}`),
  'just task rake': any(`ci|${TASK}`),
  'mvn mvnw': any('test|test-compile|verify|compile|package|install'),
  'gradle gradlew sbt': any(`${TASK}|\\S*(assemble|compile|lint)[A-Z]\\w*|assemble`),
  'dotnet swift zig bazel bazelisk stack cabal dune meson mix lein rails dart flutter': first(
    'test|runtest|build|compile|analyze|credo',
  ),
})

/** These check only with a certain option. A formatter without it just rewrites files. */
export const BY_OPTION = byProgram({
  'node tsx': /^--(test|check)$/,
  'prettier black isort ruff cargo rustfmt deno': /^--check(-only)?$/,
  cmake: /^--build$/,
})

/** These run another program, which follows these words. Its exit code is theirs. */
export const RUNNERS = byProgram({
  'npx pnpx bunx uvx c8 nyc cross-env xvfb-run': [''],
  npm: ['exec', 'x'],
  'pnpm yarn bun': ['exec', 'dlx', 'x', 'run', ''],
  'uv poetry pipenv pdm hatch rye pixi pipx conda coverage': ['run'],
  bundle: ['exec'],
  python: ['-m'],
})

/** Options whose next word is a value, and so neither a subcommand nor a program. */
export const TAKES_VALUE =
  /^(-[CFfnpwWX]|--(prefix|workspace|filter|cwd|dir|directory|project|package|python|with|from|extra|group|env-file|manifest-path|file|name|source))$/

/** With one of these, a check only describes itself. */
export const CHECKS_NOTHING =
  /^(-h|--(help|version|init|dry-run|just-print|list|listTests|list-tests|collect-only|co|fixtures|showConfig|show-config|print-config))$/

/** The same, for some programs only: elsewhere `-v` means verbose. */
export const ALSO_CHECKS_NOTHING = byProgram({
  'tsc tsgo vue-tsc eslint jest vitest stylelint mvn mvnw gradle gradlew rspec rubocop npm pnpm yarn': /^-v$/,
  'make gmake': /^-(v|[a-z]*[niq][a-z]*|-ignore-errors)$/,
  'pytest mypy mocha cargo ruff shellcheck': /^-V$/,
})

/** `.venv/bin/python3.12` is `python`, and `eslint@9` is `eslint`. */
export const listedName = (word: string): string =>
  word
    .slice(word.lastIndexOf('/') + 1)
    .replace(/@.*/, '')
    .replace(/^python[\d.]+$/, 'python')

/** Spares most scripts a second parse. */
export const namesListedProgram = (script: string): boolean =>
  script
    .split(/[^\w.-]+/)
    .map(listedName)
    .some((name) => BY_OPERANDS.has(name) || BY_OPTION.has(name) || RUNNERS.has(name))
