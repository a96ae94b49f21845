/** Whether one command is a check, by the built-in list or by the `checks` setting. */
import { withPlainStar } from '../../rules/wildcard'
import { restricts } from '../match'
import type { Arg } from '../words'
import { ALSO_CHECKS_NOTHING, BY_OPERANDS, BY_OPTION, CHECKS_NOTHING, listedName, RUNNERS, TAKES_VALUE } from './list'

const MAX_RUNNERS = 4

/** Where the words are that are neither options, nor their values, nor variables. */
function operandPlaces(words: string[]): number[] {
  // A last word is no value: `-w` takes one in npm and none in `pnpm -w test`.
  const isValue = (at: number) =>
    TAKES_VALUE.test(words[at - 1] ?? '') && (at < words.length - 1 || words[at - 1] !== '-w')
  return words.flatMap((word, at) => (/^([-+]|\w+=|\d+$)/.test(word) || isValue(at) ? [] : at))
}

function isListed(program: string, words: string[]): boolean {
  if (words.some((word) => CHECKS_NOTHING.test(word))) return false
  // What follows `--` is for another program.
  const own = words.includes('--') ? words.slice(0, words.indexOf('--')) : words
  if (own.some((word) => ALSO_CHECKS_NOTHING.get(program)?.test(word))) return false
  const operands = operandPlaces(own).map((at) => own[at])
  return (
    !!BY_OPERANDS.get(program)?.test(operands.join(' ')) || words.some((word) => BY_OPTION.get(program)?.test(word))
  )
}

/** Where the command starts that a runner such as `npx` or `uv run` is given. */
function innerStart(program: string, words: string[]): number | undefined {
  const [first, second] = operandPlaces(words)
  const leads = RUNNERS.get(program) ?? []
  if (first === undefined) return undefined
  if (leads.includes(words[first] ?? '')) return second
  return leads.includes('') || leads.includes(words[first - 1] ?? '') ? first : undefined
}

const isConfigured = (words: [Arg, ...Arg[]], patterns: readonly string[]) =>
  patterns.some((pattern) => restricts(withPlainStar(pattern), { words, variables: [] }) === 'yes')

export function isCheck([name, ...args]: Arg[], patterns: readonly string[], depth = 0): boolean {
  if (!name || depth > MAX_RUNNERS) return false
  const program = listedName(name.open ? name.source.replaceAll('"', '') : name.value)
  const words = args.map((arg) => (arg.open ? arg.source : arg.value))
  if (isConfigured([name, ...args], patterns) || isListed(program, words)) return true
  const start = innerStart(program, words)
  return start !== undefined && isCheck(args.slice(start), patterns, depth + 1)
}
