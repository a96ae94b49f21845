/** Folds a session's entries into its result, and posts what is said. Letters take their entries' ids, so a replay is harmless. */
import { textOf } from '../core/content'
import type { Event } from '../core/event'
import { joinReceipts, NOTHING_DONE, receiptLines } from '../core/receipt'
import { isBlank } from '../core/text'
import type { Conversation } from './conversations'
import type { Mail, Result } from './inbox'
import type { Outbox } from './outbox'
import type { Gateway } from './ports'

export interface Replies {
  observe(event: Event): void
  post(key: string, text: string): void
  /** Posts what could not be stored when it was said. */
  flush(): void
  /** For all since the last `reset`. */
  result(): Result
  reset(): void
}

export const STOPPED = 'The agent had to stop. Its owner can see why.'

/** A cause can name the owner's servers, files and spending. */
export const causeFor = ({ isOwners }: Conversation, cause: string): string => (isOwners ? cause : STOPPED)

const NOTHING_YET: Result = { text: '', outcome: { reason: 'completed' }, receipt: NOTHING_DONE }

export function openReplies(outbox: Outbox, conversation: Conversation): Replies {
  const { session, replyTo } = conversation
  const unposted = new Map<string, Parameters<Outbox['post']>>()
  let result = NOTHING_YET
  function flush(): void {
    for (const [key, letter] of unposted) {
      outbox.post(...letter)
      unposted.delete(key)
    }
  }
  function post(key: string, text: string): void {
    if (replyTo && !isBlank(text)) unposted.set(key, [key, replyTo, { text, session }])
    flush()
  }
  return {
    post,
    flush,
    observe(event) {
      if (event.kind === 'assistant') {
        const text = textOf(event.parts)
        if (!isBlank(text)) result = { ...result, text }
        post(event.id, text)
      }
      if (event.kind !== 'turn_end') return
      const { outcome, receipt = NOTHING_DONE } = event
      const output = outcome.reason === 'completed' ? outcome.output : undefined
      result = { text: output ?? result.text, outcome, receipt: joinReceipts(result.receipt, receipt) }
      const words = 'message' in outcome ? causeFor(conversation, `Stopped: ${outcome.message}`) : output
      post(event.id, [words ?? [], receiptLines(receipt)].flat().join('\n'))
    },
    result: () => result,
    reset() {
      result = NOTHING_YET
    },
  }
}

/** Closes mail that cannot be run, and tells its sender. Its text stays in the inbox. */
export function refuseMail(
  { inbox, outbox, store }: Gateway,
  conversation: Conversation,
  mails: Mail[],
  message: string,
  reason: 'command_failed' | 'hook_stopped' = 'command_failed',
): void {
  store.atomically(() => {
    if (mails[0]) openReplies(outbox, conversation).post(`${mails[0].id}/refused`, message)
    inbox.settle(mails, { text: '', outcome: { reason, message }, receipt: NOTHING_DONE })
  })
}
