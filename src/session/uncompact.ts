/** The conversation as it would be had its last compaction never run. */
import { type Conversation, withoutThinking } from '../core/conversation'
import type { Entry } from '../core/entry'
import { emptyConversation, fold } from './fold'

export function withoutLastCompaction(newestFirst: Iterable<Entry>): Conversation | undefined {
  const entries: Entry[] = []
  let toPass = 1
  for (const entry of newestFirst) {
    const replacesAll = entry.kind === 'compact' && !!entry.state
    if (replacesAll && toPass > 0) {
      // An earlier undo has taken one compaction away already.
      toPass += entry.stage === 'uncompact' ? 1 : -1
      continue
    }
    // What was thought after the compaction is signed over the compacted history.
    entries.push(toPass > 0 && entry.kind === 'assistant' ? withoutThinking(entry) : entry)
    if (replacesAll) break
  }
  if (toPass > 0) return undefined
  const conversation = emptyConversation()
  for (const entry of entries.reverse()) fold(conversation, entry)
  return conversation
}
