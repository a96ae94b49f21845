/** The conversation as it would be had its last compaction never run. */
import { type ReplyPart, uniqueCallId } from '../core/content'
import { type Conversation, withoutThinking } from '../core/conversation'
import type { Entry, Message } from '../core/entry'
import { emptyConversation, fold } from './fold'

/** Some servers reuse call ids, which a compaction sets free, and a request may hold each only once. */
function withUniqueCalls(messages: readonly Message[]): Message[] {
  const latest = new Map<string, string>()
  function renamed(part: ReplyPart): ReplyPart {
    if (part.type !== 'call') return part
    const id = uniqueCallId(part.id, (offered) => latest.has(offered))
    latest.set(part.id, id)
    return { ...part, id }
  }
  return messages.map((message) => {
    if (message.kind === 'assistant') return { ...message, parts: message.parts.map(renamed) }
    return message.kind === 'tool_result'
      ? { ...message, callId: latest.get(message.callId) ?? message.callId }
      : message
  })
}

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
  return { ...conversation, messages: withUniqueCalls(conversation.messages) }
}
