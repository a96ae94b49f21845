/**
 * Turns a reply's items into parts, and back. The server binds reasoning to the items around it, down to their ids
 * and statuses, so a part's `replay` keeps whatever of its item the neutral fields leave out.
 */
import type { OpenAI } from 'openai'
import { type JsonObject, type ReplyPart, type Text, type Thinking, type ToolCall, text } from '../../core/content'
import { isWorthKeeping, toolCall, wireId, wireName } from '../parts'

export type InputItem = OpenAI.Responses.ResponseInputItem
type Reasoning = OpenAI.Responses.ResponseReasoningItem
type Message = OpenAI.Responses.ResponseOutputMessage
type Call = OpenAI.Responses.ResponseFunctionToolCall
export type Item = Reasoning | Message | Call

type Replay = {
  /** On thinking: its item as it came, and a blank message that followed it, which is no part of its own. */
  items?: [Reasoning, ...Message[]]
  /** On text or a call: its item's other fields. */
  fields?: JsonObject
}

const replayOf = (part: ReplyPart): Replay => part.replay ?? {}

const contentOf = (said: string): Message['content'] => [{ type: 'output_text', text: said, annotations: [] }]

export function thinkingOf(item: Reasoning): Thinking {
  const whole = <Piece extends { text: string }>(pieces: Piece[]) =>
    pieces.map((piece) => ({ ...piece, text: piece.text.toWellFormed() }))
  const kept = { ...item, summary: whole(item.summary ?? []), ...(item.content && { content: whole(item.content) }) }
  const shown = kept.summary.length > 0 ? kept.summary : (kept.content ?? [])
  return { type: 'thinking', text: shown.map((piece) => piece.text).join('\n\n'), replay: { items: [kept] } }
}

export function saidIn({ type: _type, role: _role, content = [], ...fields }: Message): Text {
  const said = content.map((piece) => (piece.type === 'refusal' ? piece.refusal : piece.text)).join('')
  return { ...text(said), replay: { fields } }
}

export const callOf = (
  { type: _type, call_id: _id, name, arguments: json, ...fields }: Call,
  id: string,
): ToolCall => ({
  ...toolCall(id, name ?? '', json ?? ''),
  replay: { fields },
})

/** Other providers refuse blank text, but this one refuses reasoning without the item that followed it. */
export function withoutBlanks(parts: readonly ReplyPart[]): ReplyPart[] {
  return parts.flatMap((part, at) => {
    const [{ items }, next] = [replayOf(part), parts[at + 1]]
    if (!items || next?.type !== 'text' || isWorthKeeping(next)) return isWorthKeeping(part) ? [part] : []
    return [{ ...part, replay: { items: [...items, itemOf(next, replayOf(next).fields)] } }]
  })
}

function itemOf(part: Text | ToolCall, fields: JsonObject = {}, isSealed = false): InputItem {
  if (part.type === 'text') {
    const content = fields.id ? contentOf(part.text) : part.text
    return { ...fields, type: 'message', role: 'assistant', content } as InputItem
  }
  // Only a server that seals its reasoning needs broken arguments back. Others parse them.
  const json = ((isSealed || !part.malformed) && part.raw) || JSON.stringify(part.input)
  return { ...fields, type: 'function_call', call_id: wireId(part.id), name: wireName(part.name), arguments: json }
}

/** A reply as any model can take it. */
export const plainItems = (parts: readonly ReplyPart[]): InputItem[] =>
  parts.flatMap((part) => (part.type === 'thinking' ? [] : [itemOf(part)]))

/** A reply as its own model sent it. */
export function ownItems(parts: readonly ReplyPart[]): InputItem[] {
  // A reply that was cut off can end in reasoning, which is refused with nothing after it.
  const kept = parts.slice(0, parts.findLastIndex((part) => part.type !== 'thinking') + 1)
  const thoughts = kept.filter((part) => part.type === 'thinking').map((part) => replayOf(part).items?.[0])
  // The server stores nothing, so it could not look up reasoning that has only an id, nor take ids without it.
  const isWhole = thoughts.every((item) => item?.encrypted_content || item?.content?.length)
  const isSealed = thoughts.some((item) => item?.encrypted_content)
  return kept.flatMap((part) => {
    const { items = [], fields } = replayOf(part)
    if (part.type === 'thinking') return isWhole ? items : []
    return isWhole ? itemOf(part, fields, isSealed) : itemOf(part, fields?.phase ? { phase: fields.phase } : {})
  })
}
