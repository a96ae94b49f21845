// Small facts about content that every protocol needs.
import { createHash } from 'node:crypto'
import type { Call } from './types'

/** Vendors bill an image or a document by what it shows, not by the length of its base64. */
const MEDIA_TOKENS = 1500
const LONG_BASE64 = /[A-Za-z0-9+/]{200,}=*/g

export function countTokens(json: string, media = 0): number {
  const text = media ? json.replace(LONG_BASE64, '') : json
  return Math.ceil(Buffer.byteLength(text) / 4) + media * MEDIA_TOKENS
}

export const digest = (...parts: string[]) => createHash('sha256').update(parts.join('\0')).digest('hex')

/** Both protocols take a string as short for one text block. */
export const blocksOf = (content: any): any[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? [])

export const textOf = (blocks: any[]) =>
  blocks
    .filter((block) => block.type === 'text')
    .map((block) => block.text)
    .join('\n')

export const sinceLastReply = (messages: any[]) =>
  messages.slice(messages.findLastIndex((message) => message.role === 'assistant') + 1)

export const argumentsOf = (call: Call) => call.rawInput ?? JSON.stringify(call.input ?? {})

/** Splits between code points, as a model's tokens do; `chunkBytes` is what splits inside one. */
export function halves(text: string): [string, string] {
  const characters = [...text]
  const middle = Math.ceil(characters.length / 2)
  return [characters.slice(0, middle).join(''), characters.slice(middle).join('')]
}

export function parseJson(text: string): any {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

export const isObject = (value: unknown) => typeof value === 'object' && value !== null && !Array.isArray(value)
