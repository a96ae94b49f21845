/** Folds a session's entries into its result, and posts what is said. Letters take their entries' ids, so a replay is harmless. */
import { textOf } from '../core/content'
import type { Event } from '../core/event'
import { joinReceipts, NOTHING_DONE, receiptLines } from '../core/receipt'
import { isBlank } from '../core/text'
import type { Conversation } from './conversations'
import type { Result } from './inbox'
import type { Outbox } from './outbox'

export interface Replies {
  observe(event: Event): void
  post(key: string, text: string): void
  /** For all since it was last taken. */
  takeResult(): Result
}

const STOPPED = 'The agent had to stop. Its owner can see why.'
const NOTHING_YET: Result = { text: '', outcome: { reason: 'completed' }, receipt: NOTHING_DONE }

export function openReplies(outbox: Outbox, { session, replyTo, isOwners }: Conversation): Replies {
  let result = NOTHING_YET
  function post(key: string, text: string): void {
    if (replyTo && !isBlank(text)) outbox.post(key, replyTo, { text, session })
  }
  return {
    post,
    observe(event) {
      if (event.kind === 'assistant') {
        const text = textOf(event.parts)
        post(event.id, text)
        if (!isBlank(text)) result = { ...result, text }
      }
      if (event.kind !== 'turn_end') return
      const { outcome, receipt = NOTHING_DONE } = event
      const output = outcome.reason === 'completed' ? outcome.output : undefined
      result = { text: output ?? result.text, outcome, receipt: joinReceipts(result.receipt, receipt) }
      // A cause can name the owner's servers, files and spending.
      const words = 'message' in outcome ? (isOwners ? `Stopped: ${outcome.message}` : STOPPED) : output
      post(event.id, [words ?? [], receiptLines(receipt)].flat().join('\n'))
    },
    takeResult() {
      const taken = result
      result = NOTHING_YET
      return taken
    },
  }
}
