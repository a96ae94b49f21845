/** How much of a model's window may be filled. */
import type { Model } from '../core/model'

export interface WindowTuning {
  /** Compacts as if the window were this small. */
  compactWindow?: number | undefined
  compactPercent?: number | undefined
}

/** What a server's refusal has taught. Where it named no figure, the size that it refused is only a hint. */
export interface Learned {
  window: number
  isGuess: boolean
}

/** In tokens. Each is infinite while the window is unknown. */
export interface Marks {
  window: number
  /** The most that a request may hold: the window, less room for the reply. */
  limit: number
  /** Where compaction starts. */
  high: number
}

const HIGH_WATER = 0.9
/** Below this, a refusal that names no figure more likely has another cause than the window. */
const LEAST_GUESS = 16_000

export const learnedFrom = (named: number | undefined, refusedTokens: number): Learned =>
  named ? { window: named, isGuess: false } : { window: Math.max(refusedTokens * 0.9, LEAST_GUESS), isGuess: true }

export function marksOf(model: Model, tuning: WindowTuning, learned: Learned | undefined): Marks {
  const lessReserve = (window: number) => Math.floor(window - Math.min(model.output.usual, window / 8))
  const window = (learned && !learned.isGuess ? learned.window : model.window) ?? Infinity
  // Past a long prompt's threshold, the whole request costs more.
  const wanted = Math.min(
    window,
    learned?.window ?? Infinity,
    tuning.compactWindow ?? model.prices?.long?.above ?? Infinity,
  )
  const high = Math.min(lessReserve(wanted) * HIGH_WATER, (wanted * (tuning.compactPercent ?? 100)) / 100)
  return { window, limit: lessReserve(window), high: Math.floor(high) }
}
