/** The parts of a session that its commands, and a program that drives it, can reach. */
import type { Agent } from '../agent'
import type { Tree } from '../agents/ports'
import type { Host } from '../extensions/ports'
import type { Session } from '../session'

export interface Workings
  extends Omit<Host, 'commands'>,
    Pick<Agent, 'tree' | 'driver' | 'context' | 'instructions' | 'brief'>,
    Pick<Tree, 'commands' | 'extensions' | 'ledger' | 'closed'>,
    Pick<Session, 'prompt' | 'status' | 'workplace'> {}

/** The first word, and all that follows it. */
export function firstWord(argument: string): [word: string, rest: string] {
  const [, word = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(argument.trim()) ?? []
  return [word, rest]
}
