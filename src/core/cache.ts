/** The prompt cache of a provider: its terms, and why it can miss. */
import type { Effort } from './model'

export const CACHE_TTLS = ['5m', '1h'] as const
export type CacheTtl = (typeof CACHE_TTLS)[number]

/** What bears on the cache besides the prompt and the model. A default is left out. */
export interface CacheTerms {
  cacheTtl?: CacheTtl
  effort?: Effort
  thinkingBudget?: number
}

export const cacheTtlMs = ({ cacheTtl }: CacheTerms): number => (cacheTtl === '1h' ? 60 : 5) * 60_000

export const MISS_CAUSES = {
  model_switch: 'the model was switched',
  fallback: 'a fallback model took over, or handed back',
  new_prefix: 'the tool list or the system prompt changed',
  compaction: 'the conversation was compacted or edited',
  repair: 'a repair set part of the history aside',
  reasoning: 'the effort or the thinking budget changed',
  rewind: 'the conversation went back to a point that was no longer cached',
  expiry: 'the cache had expired',
  unexplained: 'unexplained, as Latigo changed nothing',
}

export interface CacheMiss {
  cause: keyof typeof MISS_CAUSES
  /** How many a hit would have read. */
  tokens: number
  /** In US dollars, over what a hit would have cost; null when the model's prices are unknown. */
  cost: number | null
}
