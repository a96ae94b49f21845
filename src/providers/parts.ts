/** What the adapters share in turning messages to and from a vendor's shapes. */
import { type Content, type Image, isObject, parseJson, type ReplyPart, type ToolCall } from '../core/content'
import type { AssistantMessage, Message } from '../core/entry'
import { EFFORTS, type Effort, type Model, type Usage } from '../core/model'
import { isBlank } from '../core/text'
import type { Blobs } from '../core/tool'
import { digest } from '../host/digest'

/** A reader keeps this up to date, so that the counts outlast a stream that throws. */
export interface Tally {
  usage: Usage
}

export const MISSING_IMAGE = '[An image was here, but its file is gone.]'

export const base64Of = (image: Image, blobs: Blobs): string | undefined => blobs.load(image.blob)?.toString('base64')

export function dataUrlOf(part: Content, blobs: Blobs): string | undefined {
  const data = part.type === 'image' && base64Of(part, blobs)
  return data ? `data:${part.mediaType};base64,${data}` : undefined
}

/** An id that Anthropic, Responses and Gemini accept. Another provider may have made the original. */
export const wireId = (id: string): string => (/^[\w-]{1,64}$/.test(id) ? id : `call_${digest(id).slice(0, 24)}`)

const ALPHANUMERICS = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz'

/** Nine letters and digits: the only ids that Mistral's chat templates take, and ones that every server does. */
export const shortId = (id: string): string =>
  Array.from(Buffer.from(digest(id), 'hex').subarray(0, 9), (byte) => ALPHANUMERICS[byte % 62]).join('')

/** A model can invent any name, and one that the server refuses would fail every later request. */
export const wireName = (name: string): string => name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed'

/** JSON can also spell half a character as an escape. Whole pairs and escaped backslashes are stepped over. */
const wellFormedJson = (json: string): string =>
  json
    .toWellFormed()
    .replace(/\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)/gi, (all, half) => (half ? '\ufffd' : all))

/** Broken JSON is never repaired: a guess at the end of a cut-off file would be written to disk. */
export function toolCall(id: string, name: string, json: string): ToolCall {
  const raw = wellFormedJson(json)
  const input = isBlank(raw) ? {} : parseJson(raw)
  if (!isObject(input)) return { type: 'call', id, name, input: {}, raw, malformed: true }
  return { type: 'call', id, name, input, ...(!isBlank(raw) && raw !== JSON.stringify(input) && { raw }) }
}

/** A level that the model lacks becomes the nearest one below it, or else its lowest. */
export function levelFor({ efforts = EFFORTS }: Model, effort: Effort | undefined): Effort | undefined {
  return effort && (efforts.findLast((known) => EFFORTS.indexOf(known) <= EFFORTS.indexOf(effort)) ?? efforts[0])
}

export const isWorthKeeping = (part: ReplyPart): boolean => part.type !== 'text' || !isBlank(part.text)

export type InputMessage = Exclude<Message, AssistantMessage>

/** The history as the vendors see it: replies, and between them runs of all else. */
export function exchanges(messages: readonly Message[]): (AssistantMessage | InputMessage[])[] {
  const sides: (AssistantMessage | InputMessage[])[] = []
  for (const message of messages) {
    const last = sides.at(-1)
    if (message.kind === 'assistant') sides.push(message)
    else if (Array.isArray(last)) last.push(message)
    else sides.push([message])
  }
  return sides
}
