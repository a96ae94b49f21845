/** What a command does with files, as far as its arguments say. */
import { type Arg, literal } from '../words'

export interface Touch {
  /** `list` learns only names and sizes. */
  kind: 'read' | 'list' | 'write'
  arg: Arg
  /** It reaches all that is below a folder too. */
  isDeep?: boolean
  /** The word may not be a path at all, so it counts only if something is there. */
  isGuess?: boolean
  /** In a folder it follows links, which can lead anywhere. */
  followsLinks?: boolean
  /** What is touched is in this folder, under the same last name as `arg`. */
  into?: Arg
}

export interface Use {
  /** `reads` and `edits` promise that `touches` is everything that it does. */
  nature: 'reads' | 'edits' | 'unknown'
  touches: Touch[]
  /** For git: the folder whose repository it will open. */
  repository?: Arg
}

/** Undefined where the arguments leave any doubt. */
export type Describe = (args: Arg[]) => Use | undefined

const isOption = (arg: Arg) => arg.value.startsWith('-') && arg.value !== '-'

/** A rough answer, for when the options are not all known. */
export const operandsOf = (args: Arg[]) => {
  const end = args.findIndex((arg) => arg.value === '--')
  return args.filter((arg, index) => (end >= 0 && index > end) || !isOption(arg))
}

/** A path can also ride on an option or a key: `--file=x`, `-fx`, `if=x`, `@x`, `HEAD:x`. */
function guessesIn(arg: Arg): Arg[] {
  const { value } = arg
  if (arg.open || value.length > 300 || value.includes('\n')) return []
  const cluster = /^-(\w{1,8})/.exec(value)?.[1] ?? ''
  const tails = [...[...cluster].map((_, index) => value.slice(index + 2)), /^[^/]*?[=:@]@?(.+)/.exec(value)?.[1]]
  return [arg, ...tails.filter((tail) => !!tail).map((tail) => literal(tail ?? ''))]
}

export const guessedReads = (args: Arg[], isDeep = false): Touch[] =>
  args.flatMap(guessesIn).map((arg) => ({ kind: 'read', arg, isGuess: true, isDeep }))

export const touch = (kind: Touch['kind'], args: Arg[], isDeep = false): Touch[] =>
  args.map((arg) => ({ kind, arg, isDeep }))

export const reads = (touches: Touch[] = []): Use => ({ nature: 'reads', touches })

/** Table entries for several programs that behave alike. */
export const each = (names: string, describe: Describe): Record<string, Describe> =>
  Object.fromEntries(names.split(' ').map((name) => [name, describe]))
