/** What a wrapper runs, and the usual ways of finding that among its arguments. */
import { type Grammar, type Parsed, parseOptions } from '../options'
import type { Arg } from '../words'

export interface Inner {
  commands?: Arg[][]
  scripts?: Arg[]
  /** It runs whatever is on its standard input. */
  readsScript?: true
  /** It adds no power of its own, so the inner command's permission is enough. */
  isTransparent?: boolean
  /** The inner command starts in another folder. */
  moves?: boolean
  /** Assignments may come ahead of the inner command, as they do after `env`. */
  takesVariables?: boolean
}

/** `hidden`: it runs something, and there is no telling what. Undefined: it is an ordinary command. */
export type Unwrap = (args: Arg[]) => Inner | 'hidden' | undefined

export function withOptions(grammar: Grammar, read: (parsed: Parsed) => ReturnType<Unwrap>): Unwrap {
  return (args) => {
    const parsed = parseOptions(args, { ...grammar, long: `${grammar.long ?? ''} help version` }, true)
    return parsed ? read(parsed) : 'hidden'
  }
}

/** The command follows the options and `skip` operands. */
export const prefix = (grammar: Grammar, { skip = 0, ...traits }: Inner & { skip?: number } = {}): Unwrap =>
  withOptions(grammar, ({ operands }) => {
    if (operands.slice(0, skip).some((arg) => arg.open === 'many' || arg.glob)) return 'hidden'
    return operands.length > skip ? { commands: [operands.slice(skip)], ...traits } : undefined
  })

export const transparent = (grammar: Grammar = {}, skip = 0) => prefix(grammar, { skip, isTransparent: true })
