/** Cuts messages down, and says how to get the rest. */
import { markedText, text } from '../../core/content'
import type { Message } from '../../core/entry'
import { headAndTail } from '../../core/text'
import { tokensOf, total } from '../tokens'

/** A sentence that tells the model where the whole of a message is, or nothing if it cannot go there. */
export type Pointer = (message: Message) => string

/** Less than this says nothing, and is mostly the note. */
const SHORTEST = 150

/** A result that is no longer whole must not vouch for a file having been read. */
export function withText<M extends Message>(message: M, body: string): M {
  if (message.kind === 'notice') return { ...message, text: body }
  return { ...message, content: [text(body)], ...(message.kind === 'tool_result' && { state: undefined }) }
}

function shorten<M extends Message>(message: M, tokens: number, pointer: Pointer): M {
  if (message.kind === 'assistant' || tokensOf(message) <= tokens) return message
  const whole = message.kind === 'notice' ? message.text : markedText(message.content)
  let cut = withText(message, whole)
  // The ends may be denser than the middle, so it can take a few tries.
  for (let kept = whole.length; kept > 0 && tokensOf(cut) > tokens; ) {
    kept = Math.floor((kept * tokens * 0.95) / tokensOf(cut))
    const note = `About ${whole.length - kept} characters were left out here to save room.${pointer(message)}`
    cut = withText(message, headAndTail(whole.slice(0, kept / 2), note, whole.slice(whole.length - kept / 2)))
  }
  return cut
}

/** Shortens the longest first, to one length, until all fit `budget` or none can be shorter. Replies stay whole. */
export function squeeze<M extends Message>(messages: readonly M[], budget: number, pointer: Pointer): M[] {
  const sizes = messages.filter(({ kind }) => kind !== 'assistant').map(tokensOf)
  let room = budget - total(messages, (message) => (message.kind === 'assistant' ? tokensOf(message) : 0))
  for (const [index, size] of sizes.sort((a, b) => a - b).entries()) {
    const share = Math.floor(room / (sizes.length - index))
    if (size > share) return messages.map((message) => shorten(message, Math.max(share, SHORTEST), pointer))
    room -= size
  }
  return [...messages]
}
