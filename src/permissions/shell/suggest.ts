/** How wide a shell rule may be: for the rule that a question offers, and for the rules that auto mode honours. */

import { spelled } from './match'
import type { CommandPart } from './parts'

/** Given any arguments, these run any code. */
const INTERPRETER =
  /^(node|nodejs|deno|bun|tsx|ts-node|python[\d.]*|pypy3?|ruby|perl|php|lua|java|[gm]?awk|osascript|pwsh|(ba|z|da|k|fi)?sh|eval|exec|env|xargs|sudo|doas|su|ssh|npx|bunx|pnpx|uvx|pipx|source|\.)$/

/** After these, the next word is the program or the script to run. */
const RUNS_NEXT =
  /^((npm|pnpm|yarn|bun|deno) (run|run-script|exec|dlx|x|task|eval)|(uv|poetry|pipenv|pdm|hatch|conda|docker|podman|kubectl|bundle) (run|exec)|go run|python[\d.]* -m)$/
const HAS_SUBCOMMANDS =
  /^(git|gh|npm|pnpm|yarn|bun|deno|cargo|go|make|just|mvn|gradle|\.\/gradlew|dotnet|docker|podman|kubectl|pip3?|uv|poetry|pipenv|pdm|hatch|conda|bundle|mix|swift|rake)$/
const CHECKS = /^(pytest|tsc|eslint|prettier|biome|jest|vitest|mocha|ruff|mypy|pyright|black|rspec|shellcheck|ctest)$/
/** Where the arguments are the whole risk, only the same arguments are covered. */
const ARGUMENTS_MATTER =
  /^(git (push|reset|clean|checkout|restore|rebase|config|bisect|submodule|branch|rm)|(docker|podman|kubectl) \S+|(?!git )\S+ (publish|install|add|i|exec|dlx|x|eval|api))$/

/** Whether a pattern lets through code of the model's choosing, as `python *` or `npm run *` does. */
export function isBroad(pattern: string): boolean {
  if (!pattern.includes('*')) return false
  const words = (pattern.split('*', 1)[0] ?? '')
    .trim()
    .split(' ')
    .filter((word) => !/^\w+=/.test(word))
  const [path = '', ...rest] = words
  const program = path.split('/').at(-1) ?? ''
  const named = rest.filter((word) => !word.startsWith('-'))
  if (!program || (rest.length === 0 && !/ \*/.test(pattern))) return true
  if (INTERPRETER.test(program))
    return (
      named.length === 0 ||
      rest.some((word) => /^-(\w*[ce]|p|-eval)$/.test(word)) ||
      RUNS_NEXT.test([program, ...rest].join(' ')) ||
      isBroad(`${named.join(' ')} *`)
    )
  if (!HAS_SUBCOMMANDS.test(program)) return false
  // What is left is judged as a command of its own: `uv run python *` is as wide as `python *`.
  const [subcommand = ''] = named
  const from = (word: string | undefined) => isBroad(`${word ? rest.slice(rest.indexOf(word)).join(' ') : ''} *`)
  if (RUNS_NEXT.test(`${program} ${subcommand}`)) return from(named[1])
  return !subcommand || (INTERPRETER.test(subcommand) && /^(pnpm|yarn)$/.test(program) && from(subcommand))
}

/** How many words say what the command is for, where the rest vary from call to call. */
function stableStart(words: string[]): number | undefined {
  const [program = '', second = '', third = ''] = words
  const isName = (word: string) => /^[\w@.][\w@./:-]*$/.test(word)
  const pair = `${program} ${second}`
  if (CHECKS.test(program)) return 1
  if (ARGUMENTS_MATTER.test(pair)) return undefined
  if (RUNS_NEXT.test(pair) || program === 'gh') return isName(third) && !INTERPRETER.test(third) ? 3 : undefined
  if (HAS_SUBCOMMANDS.test(program)) return isName(second) ? 2 : undefined
  if (/^(npx|bunx|uvx)$/.test(program)) return CHECKS.test(second) ? 2 : undefined
  const runsFile = INTERPRETER.test(program) && !/^(ssh|sudo)$/.test(program) && isName(second) && /\.\w+$/.test(second)
  return runsFile ? 2 : undefined
}

/** The narrowest rule that is still of use next time: the command's stable start, or else the exact command. */
export function suggestPattern({ words, variables }: CommandPart): string | undefined {
  if ([...variables, ...words].some((arg) => arg.open) || variables.some(({ value }) => /[\s*]/.test(value)))
    return undefined
  const values = words.map((arg) => arg.value)
  const start = stableStart(values)
  const open = start && `${spelled([...variables, ...words.slice(0, start)])} *`
  if (open && !isBroad(open)) return open
  // With nothing else to run, an interpreter runs its input, which the rule would not mention.
  const runsInput =
    INTERPRETER.test(values[0]?.split('/').at(-1) ?? '') &&
    (values.includes('-') || values.slice(1).every((value) => value.startsWith('-')))
  const exact = spelled([...variables, ...words])
  return runsInput || /[*\n\\]/.test(exact) || exact.length > 200 ? undefined : exact
}
