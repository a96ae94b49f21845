/** A prompt as a Responses request. */
import type { OpenAI } from 'openai'
import { type Content, text, textOf } from '../../core/content'
import type { Message, ToolResult } from '../../core/entry'
import { memoize } from '../../core/memoize'
import type { Prompt } from '../../core/model'
import type { Blobs } from '../../core/tool'
import type { Connection } from '../endpoint'
import { dataUrlOf, levelFor, MISSING_IMAGE, wireId } from '../parts'
import { type InputItem, ownItems, plainItems } from './items'

type Request = OpenAI.Responses.ResponseCreateParams
type InputPart = OpenAI.Responses.ResponseInputText | OpenAI.Responses.ResponseInputImage

const LEAST_OUTPUT = 16
const LONGEST_CACHE_KEY = 64

function inputPart(part: Content, blobs: Blobs): InputPart {
  const image_url = dataUrlOf(part, blobs)
  if (image_url) return { type: 'input_image', detail: 'auto', image_url }
  return { type: 'input_text', text: part.type === 'text' ? part.text : MISSING_IMAGE }
}

const inputOf = (parts: readonly Content[], blobs: Blobs): string | InputPart[] =>
  parts.length === 1 && parts[0]?.type === 'text' ? parts[0].text : parts.map((part) => inputPart(part, blobs))

/** The protocol has no error flag. */
function resultItem({ callId, content, isError }: ToolResult, blobs: Blobs): InputItem {
  const said = `${isError ? 'Error: ' : ''}${textOf(content)}`
  const images = content.filter((part) => part.type === 'image')
  const parts = [...(said ? [text(said)] : []), ...images]
  const output = images.length > 0 ? parts.map((part) => inputPart(part, blobs)) : said
  return { type: 'function_call_output', call_id: wireId(callId), output }
}

function itemsOf(message: Message, { model, blobs }: Connection): InputItem[] {
  if (message.kind === 'assistant') return (message.model === model.id ? ownItems : plainItems)(message.parts)
  if (message.kind === 'tool_result') return [resultItem(message, blobs)]
  const content = message.kind === 'user' ? inputOf(message.content, blobs) : message.text
  return [{ type: 'message', role: 'user', content }]
}

/** A model that does not reason refuses these fields, so an unknown one gets them only if an effort was chosen. */
function reasoningOf({ model, effort, thinkingBudget }: Connection): Pick<Request, 'reasoning' | 'include'> {
  if (!(model.efforts ? model.efforts.length > 0 : effort)) return {}
  const isUnwanted = thinkingBudget === 0
  if (isUnwanted && model.reasoningIsOptional) return { reasoning: { effort: 'none' } }
  const level = levelFor(model, isUnwanted ? 'low' : effort)
  return {
    reasoning: { ...(level && { effort: level }), ...(!isUnwanted && { summary: 'auto' }) },
    // OpenAI sends it unasked, but not every server that stands in for OpenAI does.
    include: ['reasoning.encrypted_content'],
  }
}

export function requestEncoder(connection: Connection): (prompt: Prompt) => Request {
  const encode = memoize((message: Message) => itemsOf(message, connection))
  return ({ system, tools, messages, maxOutput, stream }) => ({
    model: connection.model.name,
    store: false,
    prompt_cache_key: connection.cacheKey.slice(0, LONGEST_CACHE_KEY),
    max_output_tokens: Math.max(maxOutput, LEAST_OUTPUT),
    ...reasoningOf(connection),
    ...(system && { instructions: system }),
    ...(tools.length > 0 && {
      tools: tools.map(({ name, description, schema }) => ({
        type: 'function' as const,
        name,
        description,
        parameters: schema,
        // Strict mode would make every optional parameter a required one.
        strict: false,
      })),
    }),
    input: messages.flatMap(encode),
    ...(stream && { stream }),
  })
}
