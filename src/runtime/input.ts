/** Turns what a surface received into a message. */
import { type Content, text } from '../core/content'
import type { UserMessage } from '../core/entry'
import { messageOf, UserError } from '../core/errors'
import { isBlank } from '../core/text'
import type { Blobs } from '../core/tool'
import { admitImage } from '../host/image'
import type { Input } from './options'

/** A prompt with piped data behind it. */
export interface PipedText {
  type: 'text'
  text: string
  /** The part of `text` that the user wrote. Only there does `@` name a file. */
  typed: string
}

export const typedText = (input: readonly (Input[number] | PipedText)[]): string =>
  input.map((part) => ('typed' in part ? part.typed : part.type === 'text' ? part.text : '')).join('\n')

export async function userMessage(input: Input, blobs: Blobs): Promise<UserMessage> {
  const content: Content[] = []
  for (const part of input) {
    if (part.type === 'image') {
      const refuse = (error: unknown) =>
        Promise.reject(new UserError(`An image in the prompt cannot be used: ${messageOf(error)}`))
      content.push(await admitImage(part.bytes, blobs).catch(refuse))
    } else if (!isBlank(part.text)) {
      content.push(text(part.text))
    }
  }
  if (content.length === 0) throw new UserError('The prompt is empty.')
  return { kind: 'user', origin: 'owner', content }
}
