/** A prompt as a `generateContent` request. */
import type { GenerateContentConfig, Part, Tool, Content as Turn } from '@google/genai/web'
import { type Content, type ReplyPart, rawCalls, type ToolCall } from '../../core/content'
import type { AssistantMessage, ToolResult } from '../../core/entry'
import { memoize } from '../../core/memoize'
import type { Prompt } from '../../core/model'
import type { Blobs, ToolSpec } from '../../core/tool'
import type { Connection } from '../endpoint'
import { PLACEHOLDER_SIGNATURE } from '../google'
import { base64Of, exchanges, type InputMessage, MISSING_IMAGE, wireId, wireName } from '../parts'
import { withoutConst } from './schema'
import { replayed } from './signatures'
import { thinkingConfig } from './thinking'

interface Request {
  contents: Turn[]
  systemInstruction?: Turn
  tools?: Tool[]
  generationConfig: Pick<GenerateContentConfig, 'maxOutputTokens' | 'thinkingConfig'>
}

/** A call and its response both carry these. A name must start with a letter or an underscore. */
const addressOf = (id: string, name: string) => ({
  id: wireId(id),
  name: wireName(name).replace(/^(?=[\d-])/, '_'),
})

function contentPart(part: Content, blobs: Blobs): Part {
  if (part.type === 'text') return { text: part.text }
  const data = base64Of(part, blobs)
  return data ? { inlineData: { mimeType: part.mediaType, data } } : { text: MISSING_IMAGE }
}

function modelTurn({ parts }: AssistantMessage, isOwn: boolean): Turn {
  const [first] = rawCalls(parts)
  function callPart(call: ToolCall): Part {
    const own = isOwn && call.replay?.thoughtSignature
    // Of parallel calls, only the first is signed.
    const thoughtSignature = typeof own === 'string' ? own : call === first && PLACEHOLDER_SIGNATURE
    const functionCall = { args: call.input, ...addressOf(call.id, call.name) }
    return { functionCall, ...(thoughtSignature && { thoughtSignature }) }
  }
  function encode(part: ReplyPart): Part[] {
    if (part.type === 'call') return [callPart(part)]
    if (isOwn) return replayed(part)
    return part.type === 'text' ? [{ text: part.text }] : []
  }
  return { parts: parts.flatMap(encode), role: 'model' }
}

function resultParts({ callId, content, isError }: ToolResult, name: string, { model, blobs }: Connection): Part[] {
  const parts = content.map((part) => contentPart(part, blobs))
  const images = parts.filter((part) => part.inlineData)
  const words = parts.flatMap((part) => part.text ?? []).join('\n')
  const response = {
    ...addressOf(callId, name),
    response: { [isError ? 'error' : 'output']: words || 'See the image.' },
  }
  if (images.length === 0) return [{ functionResponse: response }]
  // The generation that thinks by budget takes no media inside a response.
  if (model.thinking !== 'budget') return [{ functionResponse: { ...response, parts: images } }]
  return [{ functionResponse: response }, { text: `From the result of call ${response.id}:` }, ...images]
}

const toolsOf = (tools: readonly ToolSpec[]): Tool[] => [
  {
    functionDeclarations: tools.map(({ name, description, schema }) => ({
      name,
      description,
      parametersJsonSchema: withoutConst(schema),
    })),
  },
]

export function requestEncoder(connection: Connection): (prompt: Prompt) => Request {
  const thinking = thinkingConfig(connection)
  const encodeTools = memoize(toolsOf)
  const encodeReply = memoize((reply: AssistantMessage) => modelTurn(reply, reply.model === connection.model.id))
  // A result names its call only by id, so it is encoded together with the reply that it answers.
  const inputEncoder = memoize((reply: Pick<AssistantMessage, 'parts'>) =>
    memoize((message: InputMessage): Part[] => {
      if (message.kind === 'notice') return [{ text: message.text }]
      if (message.kind === 'user') return message.content.map((part) => contentPart(part, connection.blobs))
      const call = rawCalls(reply.parts).find(({ id }) => id === message.callId)
      return resultParts(message, call?.name ?? '', connection)
    }),
  )
  const noReply = { parts: [] }

  function userTurn(inputs: InputMessage[], previous: Pick<AssistantMessage, 'parts'>): Turn {
    const parts = inputs.flatMap(inputEncoder(previous))
    const { responses = [], rest = [] } = Object.groupBy(parts, (part) =>
      part.functionResponse ? 'responses' : 'rest',
    )
    return { parts: [...responses, ...rest], role: 'user' }
  }

  return ({ system, tools, messages, maxOutput }) => ({
    contents: exchanges(messages).map((side, index, sides) => {
      const previous = sides[index - 1]
      if (!Array.isArray(side)) return encodeReply(side)
      return userTurn(side, previous && !Array.isArray(previous) ? previous : noReply)
    }),
    ...(system && { systemInstruction: { parts: [{ text: system }] } }),
    ...(tools.length > 0 && { tools: encodeTools(tools) }),
    generationConfig: { maxOutputTokens: maxOutput, ...(thinking && { thinkingConfig: thinking }) },
  })
}
