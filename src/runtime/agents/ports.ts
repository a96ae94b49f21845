/** How children are started and reached, and what the agents of one session share. */
import type { AgentDefinition, AgentInfo, AgentStatus, Report } from '../../core/agent'
import type { Message, Outcome } from '../../core/entry'
import type { Emit } from '../../core/event'
import type { Ledger } from '../../core/ledger'
import type { Seats } from '../../core/seats'
import type { WrittenRule } from '../../permissions/rules/parse'
import type { ChildRecord } from '../../session/children'
import type { Agent } from '../agent'
import type { Commands } from '../commands'
import type { Extensions } from '../extensions'

export interface ChildSpec
  extends Pick<
    ChildRecord,
    | 'description'
    | 'name'
    | 'callId'
    | 'purpose'
    | 'workflow'
    | 'skill'
    | 'slot'
    | 'model'
    | 'effort'
    | 'answerSchema'
    | 'isolation'
  > {
  /** A fork has its parent's prompt, tools, model and conversation. */
  definition: AgentDefinition | 'fork'
  prompt: string
  /** Allow rules that the user has granted to the skill that it runs. A resumed child no longer has them. */
  lent?: readonly WrittenRule[] | undefined
}

/** One agent's own children. Whatever keeps one from starting is thrown, and whatever befalls it later is in its report. */
export interface Children {
  /** Waits for it. The signal stops it. */
  run(spec: ChildSpec, signal: AbortSignal): Promise<Report>
  /** Runs it in the background, and wakes this agent with its report. */
  launch(spec: ChildSpec): Promise<AgentInfo>
  /** By id or name. A child that is not running is resumed, in the background. */
  send(to: string, message: Message, callId?: string): Promise<{ agent: AgentInfo; wasRunning: boolean }>
  /** The same for several. Notices alone resume no child that has failed or been stopped. */
  deliver(to: string, messages: Message[], callId?: string): ReturnType<Children['send']>
  /** What keeps any from starting now, such as a spent budget. */
  limitReached(): Outcome | undefined
  /** Those of earlier runs too. */
  list(): ChildRecord[]
}

export interface Running {
  agent: AgentInfo
  status(): AgentStatus
  /** False if it is too late. */
  steer(message: Message): boolean
  stop(): void
  /** It never rejects. */
  done: Promise<Report>
}

export interface Tree {
  /** What the session has spent in this run. Every agent's budget goes by it. */
  ledger: Ledger
  /** One for each child that may work at once. */
  seats: Seats
  /** One seat, for whoever asks the user. */
  floor: Seats
  /** By id, at any depth. */
  running: Map<string, Running>
  /** The list that an agent keeps of its children, oldest first. It outlasts that agent's runs. */
  recordsOf(parent: string | undefined): ChildRecord[]
  /** Aborts when the session is closed. */
  closed: AbortSignal
  childrenOf(agent: Agent): Promise<Children>
  commands: Commands
  extensions: Extensions
  /** To the surface. */
  emit: Emit
}
