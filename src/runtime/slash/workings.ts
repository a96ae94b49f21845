import type { SettingsStore } from '../../config/settings'
import type { AgentDefinition } from '../../core/agent'
import type { ExtraUsage, Fact } from '../../core/entry'
import type { Emit } from '../../core/event'
import type { Ledger } from '../../core/ledger'
import type { Mask } from '../../core/mask'
import type { Tasks } from '../../core/tasks'
import type { Log } from '../../session/log'
import type { SessionPlace } from '../../session/place'
import type { Tree } from '../agents/ports'
import type { Commands } from '../commands'
import type { Driver } from '../driver'
import type { Extensions } from '../extensions'
import type { Gate } from '../gate'
import type { Instructions } from '../instructions'
import type { Lineup } from '../models/lineup'
import type { SessionOptions } from '../options'
import type { Session } from '../session'

/** The parts of a session that its commands can reach. */
export interface Workings extends Pick<Session, 'prompt' | 'status'> {
  options: SessionOptions
  definition: AgentDefinition | undefined
  store: SettingsStore
  place: SessionPlace
  log: Log
  gate: Gate
  lineup: Lineup
  commands: Commands
  driver: Driver
  tasks: Tasks
  tree: Tree
  extensions: Extensions
  instructions: Instructions
  ledger: Ledger
  mask: Mask
  /** What must be logged ahead of any request. */
  brief(): Promise<Fact[]>
  /** Logs a side call. */
  charge(usage: ExtraUsage): void
  emit: Emit
  /** Aborts when the session closes. */
  closed: AbortSignal
}

/** The first word, and all that follows it. */
export function firstWord(argument: string): [word: string, rest: string] {
  const [, word = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(argument.trim()) ?? []
  return [word, rest]
}
