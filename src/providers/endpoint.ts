import type { CacheTtl } from '../core/cache'
import type { Effort, Model } from '../core/model'
import type { Blobs } from '../core/tool'

export interface Endpoint {
  baseUrl: string
  /** Whether the server is the vendor's own, and not one that imitates it. */
  isOfficial: boolean
  apiKey: string | undefined
  authToken: string | undefined
  /** For messages: the variables that the user would change. */
  keyVariable: string
  urlVariable: string
}

export interface Timeouts {
  firstByteMs: number
  stallMs: number
}

export interface Tuning {
  timeouts: Timeouts
  effort?: Effort | undefined
  /** Zero asks for no thinking. */
  thinkingBudget?: number | undefined
  cacheTtl?: CacheTtl | undefined
  window?: number | undefined
  maxOutputTokens?: number | undefined
}

/** All that an adapter is given. */
export interface Connection extends Tuning {
  model: Model
  endpoint: Endpoint
  blobs: Blobs
}
