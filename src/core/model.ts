/** Models, and the contract between the loop and a provider. */
import type { ReplyPart, ToolCall } from './content'
import type { Message } from './entry'
import type { Domains, Searched } from './search'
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

/** The protocols that a provider of the user's own may speak. */
export const PROTOCOLS = ['anthropic', 'responses', 'chat', 'gemini'] as const

/** What can be known about a model, from the user, its server or the catalogue. */
export interface Traits {
  window?: number
  maxOutput?: number
  prices?: Prices
  thinking?: 'adaptive' | 'budget'
  /** Empty if it has no levels. An unknown model gets what was asked for. */
  efforts?: readonly Effort[]
  /** It reasons unless told `none`, which it takes. */
  reasoningIsOptional?: boolean
  images?: boolean
  toolCalls?: 'native' | 'text'
  /** It was trained to edit with `apply_patch`. */
  applyPatch?: boolean
  /** Without it, the window decides. */
  prompt?: 'full' | 'compact'
}

export interface Model extends Omit<Traits, 'maxOutput'> {
  /** `provider/name`. */
  id: string
  /** The name that the server knows it by. */
  name: string
  /** The output cap that a request starts with, and the one that a cut reply is retried with. */
  output: { usual: number; most: number }
}

export const providerOf = (modelId: string): string => modelId.split('/', 1)[0] ?? ''

export interface Prompt {
  system: string
  tools: readonly ToolSpec[]
  messages: readonly Message[]
  /** Ids that a new call must not repeat. */
  usedCallIds: ReadonlySet<string>
  maxOutput: number
  stream: boolean
  /** For a side request: the provider's own web search stands in for `tools`, and what it did is put in `searched`. */
  search?: { domains: Domains; searched: Searched }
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

/** News of a long wait ahead of a reply. A download counts its bytes. */
export interface Waiting {
  kind: 'waiting'
  what: string
  bytes?: { done: number; total: number }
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
  /** The server is the user's own, and will not come back by itself. */
  isStopped?: true
  /** The part of the history that the server objects to. */
  culprit?: 'image' | 'thinking'
  /** For an overflow, the request's size and the window, as far as the server names them, and whether it cut and said nothing. */
  overflow?: { tokens?: number | undefined; window?: number | undefined; wasSilent?: true }
  /** What the server had counted before the reply broke off. */
  usage?: Usage
}

/** One attempt at a reply. A provider never retries and never throws on the server's account. */
export type Provider = (
  prompt: Prompt,
  signal: AbortSignal,
) => AsyncGenerator<Delta | CallReady | Waiting, Reply | Failure>

export interface Route {
  model: Model
  stream: Provider
  /** The body that `stream` would send. */
  encode(prompt: Prompt): Promise<object>
}
