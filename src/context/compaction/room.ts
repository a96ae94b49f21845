/** Divides a window among the parts of a compacted conversation. Sizes here are estimates, which `scale` makes real. */
import type { Epoch, Notice, ToolResult } from '../../core/entry'
import { formatTokens } from '../../core/text'
import { type Item, item, labelOf, sizeOf } from '../items'
import { epochTokens, IMAGE_TOKENS } from '../tokens'
import type { Marks } from '../window'
import { FRAME_TOKENS, type Shares, untouchable } from './rebuild'

export interface Room {
  /** The most that the items may take. */
  limit: number
  /** What compaction aims for. Far below the high mark, since each one forfeits the cache. */
  low: number
  shares: Shares
  /** The real size of a request with these items. */
  real(items: readonly Item[]): number
  /** Names what is too large, if the request could not fit even with all else gone. */
  obstacle: string | undefined
}

const MOST = { words: 40_000, summary: 6000, lastWords: 1500, tail: 20_000, lastStep: 50_000 }
const SHARE = { words: 0.25, summary: 0.2, lastWords: 0.05, tail: 0.15, lastStep: 0.35 }
const STEP_SHARE = 0.3
const LOW_WATER = 0.45
/** Estimates err, and the reply needs its reserve. */
const MARGIN = 0.97

/** What the results of one step may take together. Images have a share of their own, since they cannot be cut. */
export function stepBudget({ high }: Marks, results: readonly ToolResult[]): number {
  const images = results.flatMap(({ content }) => content).filter(({ type }) => type === 'image')
  return Math.min(MOST.lastStep, high * STEP_SHARE) + Math.min(images.length * IMAGE_TOKENS, high * STEP_SHARE)
}

interface Parts {
  epoch: Epoch | undefined
  items: readonly Item[]
  carried: Notice | undefined
  marks: Marks
  scale: number
}

export function roomFor({ epoch, items, carried, marks, scale }: Parts): Room {
  const extra = carried ? [item(carried)] : []
  const ahead = epochTokens(epoch) + sizeOf(extra)
  const fixed = untouchable(items)
  const needed = sizeOf(fixed) + FRAME_TOKENS
  const limit = (marks.limit * MARGIN) / scale - ahead
  // What cannot be shortened may leave little below the high mark, and then some of the rest of the window serves.
  const free = Math.max(marks.high / scale - ahead - needed, Math.min((limit - needed) / 2, 4000), 0)
  const share = (name: keyof Shares) => Math.floor(Math.min(MOST[name], free * SHARE[name]))

  function obstacle(): string {
    const sizes = [...fixed, ...extra].map((each): [string, number] => [labelOf(each), each.tokens])
    const largest = [...sizes, ['the system prompt and tools', epochTokens(epoch)] as const].sort((a, b) => b[1] - a[1])
    const named = largest.slice(0, 3).map(([label, tokens]) => `${label} (${formatTokens(tokens * scale)})`)
    return `The context window of ${formatTokens(marks.window)} tokens is too small for what cannot be compacted, about ${formatTokens((ahead + needed) * scale)} with a reply still to come. The largest: ${named.join(', ')}. Shorten or unpin these, or use a model with a larger window.`
  }

  return {
    limit,
    low: needed + free * LOW_WATER,
    shares: {
      words: share('words'),
      summary: share('summary'),
      lastWords: share('lastWords'),
      tail: share('tail'),
      lastStep: share('lastStep'),
    },
    real: (some) => Math.round((ahead + sizeOf(some)) * scale),
    obstacle: needed > limit ? obstacle() : undefined,
  }
}
