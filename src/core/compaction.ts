/** What people are told of a compaction. */
import type { Compact } from './entry'
import { formatTokens } from './text'

const NAMED = 4

const DEEDS: Partial<Record<Compact['stage'], string>> = {
  drop: 'Dropped from the context',
  clear: 'Cleared the conversation',
  uncompact: 'Undid the last compaction',
}

export function compactionLine({ stage, before, after, dropped, droppedInAll }: Compact): string {
  const sizes = before > 0 ? `: ${formatTokens(before)} → ${formatTokens(after)} tokens` : ''
  const named = [...new Set(dropped)].slice(-NAMED)
  const more = droppedInAll > named.length ? ` and ${droppedInAll - named.length} more` : ''
  return `${DEEDS[stage] ?? `Compacted (${stage})`}${sizes}.${named.length > 0 ? ` Gone: ${named.join(', ')}${more}.` : ''}`
}
