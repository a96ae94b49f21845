import type { ReplyPart, ToolCall } from './content'
import type { Message } from './entry'
import type { ToolSpec } from './tool'

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const
export type Effort = (typeof EFFORTS)[number]

/** The four counts do not overlap, and `output` includes thinking. */
export interface Usage {
  input: number
  output: number
  cacheRead: number
  cacheWrite: number
}

/** US dollars per million tokens. */
export interface Prices extends Usage {
  /** A prompt longer than `above` multiplies the whole request's prices. */
  long?: { above: number; input: number; output: number }
}

export interface Model {
  /** `provider/name`. */
  id: string
  /** The name that the server knows it by. */
  name: string
  window?: number
  /** The output cap that a request starts with, and the one that a cut reply is retried with. */
  output: { usual: number; most: number }
  prices?: Prices
  thinking?: 'adaptive' | 'budget'
  efforts?: readonly Effort[]
  /** Over Chat Completions, it takes tools only with its reasoning turned off. */
  toolsExcludeReasoning?: true
}

export interface Prompt {
  system: string
  tools: readonly ToolSpec[]
  messages: readonly Message[]
  /** Ids that a new call must not repeat. */
  usedCallIds: ReadonlySet<string>
  maxOutput: number
  stream: boolean
}

/** More of a reply's part number `index`. */
export type Delta = { kind: 'delta'; index: number; text: string } & (
  | { type: 'text' | 'thinking' }
  | { type: 'call'; id: string; name: string }
)

/** A call that is complete before its reply is. The reply will hold this same object, unless it changed. */
export interface CallReady {
  kind: 'call_ready'
  call: ToolCall
}

export type StopReason = 'end' | 'output_cap' | 'refusal' | 'other'

export interface Reply {
  kind: 'reply'
  parts: ReplyPart[]
  stop: StopReason
  /** The vendor's own word, for a refusal or a stop that Latigo does not know. */
  stopDetail?: string
  usage: Usage
}

export type FailureKind =
  | 'overflow'
  | 'rate_limit'
  | 'overloaded'
  /** The reply began and broke off, went silent or made no sense. */
  | 'broken_stream'
  | 'network'
  /** Nothing answers at that address. */
  | 'unreachable'
  | 'auth'
  | 'quota'
  | 'not_found'
  | 'bad_request'

export interface Failure {
  kind: 'failure'
  type: FailureKind
  /** For the user: the cause, and what to do about it. */
  message: string
  status?: number
  retryAfterMs?: number
  /** The part of the history that the server objects to. */
  culprit?: 'image' | 'thinking'
  /** For an overflow, the request's size and the window, as far as the server names them. */
  overflow?: { tokens?: number | undefined; window?: number | undefined }
  /** What the server had counted before the reply broke off. */
  usage?: Usage
}

/** One attempt at a reply. A provider never retries and never throws on the server's account. */
export type Provider = (prompt: Prompt, signal: AbortSignal) => AsyncGenerator<Delta | CallReady, Reply | Failure>

export interface Route {
  model: Model
  stream: Provider
  /** The body that `stream` would send. */
  encode(prompt: Prompt): Promise<object>
}
