/** The services that the loop is given, since it imports none. */
import type { Learned, WindowTuning } from '../context/window'
import type { Changes, Checkpoint } from '../core/change'
import type { JsonObject } from '../core/content'
import type { Conversation } from '../core/conversation'
import type { Epoch, Fact, Notice, Stamp } from '../core/entry'
import type { Ledger } from '../core/ledger'
import type { Mask } from '../core/mask'
import type { Model, Route } from '../core/model'
import type { Answer, Decision, Effect, Question, Request, Ruling } from '../core/permission'
import type { StepCheck } from '../core/step'
import type { Tool, ToolContext } from '../core/tool'
import type { Finished, Plan } from './pipeline'

export interface Limits {
  maxTurns?: number | undefined
  maxBudgetUsd?: number | undefined
  maxBudgetTokens?: number | undefined
  /** For a budget that other sessions spend from too: what to say, once it is used up. */
  sharedBudget?(): string | undefined
}

export interface RetryPolicy {
  maxRetries: number
  baseDelayMs: number
}

export interface Recording {
  checkpoint: Checkpoint
  /** What jobs have changed ahead of the call. */
  earlier: Changes[]
  /** What the call changed. Empty if nothing. */
  after(): Changes[]
}

/** Takes the checkpoint ahead of a call, unless its effects touch no files. */
export type Recorder = (
  callId: string,
  effects: readonly Effect[],
  signal: AbortSignal,
) => Promise<Recording | undefined>

export interface ContextPorts {
  tuning(): WindowTuning & { isAuto: boolean; cacheTtlMs: number }
  /** By model id. It outlasts the turn. */
  learned: Map<string, Learned>
  epochFor(model: Model, window?: number): Epoch
  /** A model that the session has left, if it can still be used. */
  formerRoute(id: string): Route | undefined
  /** Paragraphs that a compaction must restate, such as the plan and the running jobs. */
  carried(): string[]
  /** Saves what a summary found worth keeping, and returns what to tell the user. */
  remember(facts: readonly string[]): string[]
}

/** Hears of a question before the user does. */
interface Deputy {
  /** Undefined leaves it to the user. */
  answer(question: Question): Promise<Answer | undefined>
  /** The classifier has denied the call. */
  onBlocked(reason: string): Promise<void>
}

/** Has a say around each call and each compaction. The user's hooks come in this way. None of it rejects. */
export interface Overseer {
  /** Whether the call must go through `before`. */
  watches(turn: Turn, planned: Plan): boolean
  /** The call as it is to be judged, or the result that it gets instead. */
  before(turn: Turn, planned: Plan): Promise<Plan | Finished | 'deferred'>
  deputy(turn: Turn, planned: Plan): Deputy
  after(turn: Turn, planned: Plan, finished: Finished): Promise<Finished>
  /** Returns an objection, if there is one. */
  beforeCompaction(trigger: 'manual' | 'auto', focus: string, signal: AbortSignal): Promise<string | undefined>
  afterCompaction(trigger: 'manual' | 'auto', summary: string, signal: AbortSignal): Promise<Notice[]>
}

/** All that one turn may use. The runtime supplies it. */
export interface Turn {
  conversation: Conversation
  append<F extends Fact>(fact: F): F & Stamp
  sync(): void
  /** `append` masks keys by itself. This is for what is cut, saved or shown before that. */
  mask: Mask
  /** Prompts and notices that have arrived since the last step. */
  takeInput(): AsyncIterable<Fact>
  /** The model, then its fallbacks. */
  routes: readonly [Route, ...Route[]]
  retry: RetryPolicy
  tools: readonly Tool[]
  toolContext(callId: string): ToolContext
  decide(request: Request): Ruling
  /** Whether anyone is there to answer a question. */
  canAsk: boolean
  /**
   * For a ruling that leaves it to the classifier or the user. `input` is what the user sent back. `isMoot` says
   * whether the rules have come to allow the call, while its question waited behind another agent's.
   * `isDeferred` comes with a denial, which a caller that can leave the call open should not give.
   */
  settle(
    question: Question,
    verdict: 'ask' | 'classify',
    signal: AbortSignal,
    deputy?: Deputy,
    isMoot?: () => boolean,
  ): Promise<{ decision: Decision; input?: JsonObject | undefined; isDeferred?: boolean }>
  overseer?: Overseer
  record: Recorder
  checks: readonly StepCheck[]
  context: ContextPorts
  limits: Limits
  /** The replies since the last prompt. News that wakes the agent does not start the count again. */
  steps(): number
  /** What this run has spent, in all of its agents. */
  ledger: Ledger
  signal: AbortSignal
}
