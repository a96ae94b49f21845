import { type Content, text } from '../core/content'
import type { UserMessage } from '../core/entry'
import { messageOf, UserError } from '../core/errors'
import { isBlank } from '../core/text'
import type { Blobs } from '../core/tool'
import { admitImage } from '../host/image'
import type { Input } from './options'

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
