/** Latigo's neutral types in the shapes of Claude Code's JSON output, which are Anthropic's for every model. */
import { callsOf, innerCall, type JsonObject, type ReplyPart, textOf } from './content'
import type { AssistantMessage, ToolResult } from './entry'
import type { FailureKind, Usage } from './model'
import type { Blobs } from './tool'

export interface Frame extends JsonObject {
  type: string
}

const SHARED_DIGITS = 32

/** A frame's uuid leads back to its entry in the log. The blocks of one reply differ in the last digits. */
export const frameId = (entry: string, blocksAfter = 0): string =>
  blocksAfter === 0
    ? entry
    : entry.slice(0, SHARED_DIGITS) +
      (Number.parseInt(entry.slice(SHARED_DIGITS), 16) ^ blocksAfter).toString(16).padStart(4, '0')

export const isFrameOf = (uuid: string, entry: string): boolean =>
  uuid.slice(0, SHARED_DIGITS) === entry.slice(0, SHARED_DIGITS)

/** As a user would pass it to `--model`: Claude's ids have no provider in front. */
export const modelName = (id: string): string => id.replace(/^anthropic\/(?!.*\/)/, '')

export const usageShape = (usage: Usage): JsonObject => ({
  input_tokens: usage.input,
  output_tokens: usage.output,
  cache_creation_input_tokens: usage.cacheWrite,
  cache_read_input_tokens: usage.cacheRead,
})

export function stopReasonOf({ stop, parts }: AssistantMessage): string | null {
  if (stop === 'interrupted') return null
  if (stop === 'output_cap') return 'max_tokens'
  return callsOf(parts).length > 0 ? 'tool_use' : 'end_turn'
}

export function blockShape(part: ReplyPart): JsonObject {
  if (part.type === 'text') return { type: 'text', text: part.text }
  if (part.type === 'call') {
    const { id, name, input } = innerCall(part)
    return { type: 'tool_use', id, name, input }
  }
  return part.redacted
    ? { type: 'redacted_thinking', data: part.redacted }
    : { type: 'thinking', thinking: part.text, signature: part.signature ?? '' }
}

export const messageShape = (id: string, model: string, content: JsonObject[], usage: Usage): JsonObject => ({
  id,
  type: 'message',
  role: 'assistant',
  model: modelName(model),
  content,
  stop_reason: null,
  stop_sequence: null,
  usage: usageShape(usage),
})

export function resultShape({ callId, content, isError }: ToolResult, blobs: Blobs): JsonObject {
  const blocks = content.map((part) =>
    part.type === 'text'
      ? part
      : {
          type: 'image',
          source: { type: 'base64', media_type: part.mediaType, data: blobs.load(part.blob)?.toString('base64') },
        },
  )
  return {
    type: 'tool_result',
    tool_use_id: callId,
    content: content.some((part) => part.type === 'image') ? blocks : textOf(content),
    is_error: isError,
  }
}

export const ERROR_NAMES: Record<FailureKind, string> = {
  auth: 'authentication_failed',
  quota: 'billing_error',
  rate_limit: 'rate_limit',
  overloaded: 'overloaded',
  bad_request: 'invalid_request',
  overflow: 'invalid_request',
  not_found: 'model_not_found',
  broken_stream: 'server_error',
  network: 'unknown',
  unreachable: 'unknown',
}
