/** What people are told of a compaction. */
import type { Compact } from './entry'
import { formatTokens } from './text'

const NAMED = 4

const DEEDS: Partial<Record<Compact['stage'], string>> = {
  trim: 'Dropped the older steps, with no summary',
  drop: 'Dropped from the context',
  clear: 'Cleared the conversation',
  uncompact: 'Undid the last compaction',
}

function wordsLine({ removed, shortened }: NonNullable<Compact['lostWords']>): string {
  const fates = [removed > 0 && `${removed} removed`, shortened > 0 && `${shortened} shortened`].filter(Boolean)
  return ` Your own messages did not all fit: ${fates.join(' and ')}. /context pin keeps one whole.`
}

export function compactionLine({ stage, before, after, dropped, droppedInAll, lostWords }: Compact): string {
  const sizes = before > 0 ? `: ${formatTokens(before)} → ${formatTokens(after)} tokens` : ''
  const named = [...new Set(dropped)].slice(-NAMED)
  const more = droppedInAll > named.length ? ` and ${droppedInAll - named.length} more` : ''
  const gone = named.length > 0 ? ` Gone: ${named.join(', ')}${more}.` : ''
  return `${DEEDS[stage] ?? `Compacted (${stage})`}${sizes}.${gone}${lostWords ? wordsLine(lostWords) : ''}`
}
