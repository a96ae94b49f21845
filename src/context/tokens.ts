/** Counts tokens without a tokenizer: the server's last count, and an estimate of what has come since. */
import type { Content, ReplyPart } from '../core/content'
import type { Conversation } from '../core/conversation'
import type { Epoch, Message } from '../core/entry'

/** Near enough for prose and code, and for CJK, whose characters take three bytes. */
const BYTES_A_TOKEN = 3.8
export const IMAGE_TOKENS = 1600
/** Roles, ids and the like. */
const WRAPPING = 20

export const total = <Item>(items: readonly Item[], sizeOf: (item: Item) => number): number =>
  items.reduce((sum, item) => sum + sizeOf(item), 0)

export const tokensIn = (value: unknown): number => Math.ceil(Buffer.byteLength(JSON.stringify(value)) / BYTES_A_TOKEN)

function partTokens(part: Content | ReplyPart): number {
  if (part.type === 'image') return IMAGE_TOKENS
  return WRAPPING + tokensIn(part.type === 'call' ? [part.name, part.id, part.raw ?? part.input] : part.text)
}

export function tokensOf(message: Message): number {
  if (message.kind === 'notice') return WRAPPING + tokensIn(message.text)
  return total<Content | ReplyPart>(message.kind === 'assistant' ? message.parts : message.content, partTokens)
}

export const epochTokens = (epoch: Epoch | undefined): number => (epoch ? tokensIn([epoch.system, epoch.tools]) : 0)

export const estimate = (epoch: Epoch | undefined, messages: readonly Message[]): number =>
  epochTokens(epoch) + total(messages, tokensOf)

/** The size of the next request. */
export const usedTokens = ({ epoch, messages, measured }: Conversation): number =>
  measured ? measured.tokens + total(messages.slice(measured.messages), tokensOf) : estimate(epoch, messages)

/** Real tokens for each estimated one. A count far from the estimate says more about the server than about the text. */
export const scaleOf = (real: number, estimated: number): number => Math.min(Math.max(real / estimated, 0.7), 2.5)
