import { text } from '../../core/content'
import type { Message } from '../../core/entry'
import { memoize } from '../../core/memoize'
import type { Prompt } from '../../core/model'

const NOTE = text('[An image was here, which you cannot see. Say so if it matters.]')

/** The log keeps them, for a later model that can see. */
export function withoutImages(): (prompt: Prompt) => Prompt {
  const convert = memoize(
    (message: Message): Message =>
      'content' in message && message.content.some(({ type }) => type === 'image')
        ? { ...message, content: message.content.map((part) => (part.type === 'image' ? NOTE : part)) }
        : message,
  )
  return (prompt) => ({ ...prompt, messages: prompt.messages.map(convert) })
}
