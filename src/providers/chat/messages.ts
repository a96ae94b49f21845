/** The history as Chat messages. */
import type { OpenAI } from 'openai'
import { type Content, rawCalls, type ToolCall, text, textOf } from '../../core/content'
import type { AssistantMessage, Message, ToolResult } from '../../core/entry'
import { memoize } from '../../core/memoize'
import { providerOf } from '../../core/model'
import type { Connection } from '../endpoint'
import { PLACEHOLDER_SIGNATURE } from '../google'
import { dataUrlOf, exchanges, type InputMessage, MISSING_IMAGE, shortId, wireName } from '../parts'
import type { Quirks } from './quirks'

type ChatMessage = OpenAI.ChatCompletionMessageParam

const CALL_ID = /^.{1,40}$/
const PLACEHOLDER = { google: { thought_signature: PLACEHOLDER_SIGNATURE } }

/** A server's own ids suit it, and keep its cache valid. Any other might not. */
const callIdFor = (id: string, author: string, modelId: string): string =>
  providerOf(author) === providerOf(modelId) && CALL_ID.test(id) ? id : shortId(id)

function reasoningOf({ parts, model }: AssistantMessage, modelId: string, { requiredReasoningField }: Quirks) {
  const thinking = model === modelId ? parts.find((part) => part.type === 'thinking') : undefined
  const reasoning_details = thinking?.replay?.reasoning_details
  return {
    ...(requiredReasoningField && { [requiredReasoningField]: '' }),
    // The details hold the text too.
    ...(reasoning_details ? { reasoning_details } : thinking?.field && { [thinking.field]: thinking.text }),
  }
}

function assistantMessage(reply: AssistantMessage, modelId: string, quirks: Quirks): ChatMessage {
  function encodeCall(call: ToolCall, position: number) {
    const own = reply.model === modelId && call.replay?.extra_content
    const extra_content = own || (quirks.signedCalls && position === 0 && PLACEHOLDER)
    return {
      id: callIdFor(call.id, reply.model, modelId),
      type: 'function' as const,
      // The model's own bytes keep a local server's cache valid, but servers parse them, so broken ones stay out.
      function: { name: wireName(call.name), arguments: (!call.malformed && call.raw) || JSON.stringify(call.input) },
      ...(extra_content && { extra_content }),
    }
  }
  const tool_calls = rawCalls(reply.parts).map(encodeCall)
  return {
    role: 'assistant',
    content: textOf(reply.parts),
    ...(tool_calls.length > 0 && { tool_calls }),
    ...reasoningOf(reply, modelId, quirks),
  }
}

/** Tool messages hold only text, so their images travel in the user message after them. */
function splitResult({ content, isError }: ToolResult, id: string): { message: ChatMessage; rest: Content[] } {
  const images = content.filter((part) => part.type === 'image')
  const said = `${isError ? 'Error: ' : ''}${textOf(content) || 'The image follows.'}`
  return {
    message: { role: 'tool', tool_call_id: id, content: said },
    rest: images.length > 0 ? [text(`From the result of call ${id}:`), ...images] : [],
  }
}

export function historyEncoder({ model, blobs }: Connection, quirks: Quirks) {
  const encodeReply = memoize((reply: AssistantMessage) => assistantMessage(reply, model.id, quirks))
  // A result's id depends on who made the call, so it is encoded together with the reply that it answers.
  const resultEncoder = memoize((reply: AssistantMessage) =>
    memoize((result: ToolResult) => splitResult(result, callIdFor(result.callId, reply.model, model.id))),
  )
  const encodePart = memoize((part: Content): OpenAI.ChatCompletionContentPart => {
    const url = dataUrlOf(part, blobs)
    if (url) return { type: 'image_url', image_url: { url } }
    return { type: 'text', text: part.type === 'text' ? part.text : MISSING_IMAGE }
  })

  function encodeInputs(inputs: InputMessage[], reply: AssistantMessage | undefined): ChatMessage[] {
    const results: ChatMessage[] = []
    const parts = inputs.flatMap((input) => {
      if (input.kind === 'notice') return [text(input.text)]
      if (input.kind === 'user' || !reply) return input.content
      const { message, rest } = resultEncoder(reply)(input)
      results.push(message)
      return rest
    })
    if (parts.length === 0) return results
    // One message, and a plain string where possible: many chat templates accept nothing else.
    const content = parts.some((part) => part.type === 'image') ? parts.map(encodePart) : textOf(parts, '\n\n')
    return [...results, { role: 'user', content }]
  }

  return (messages: readonly Message[]): ChatMessage[] =>
    exchanges(messages).flatMap((side, index, sides) => {
      const previous = sides[index - 1]
      return Array.isArray(side)
        ? encodeInputs(side, Array.isArray(previous) ? undefined : previous)
        : encodeReply(side)
    })
}
