/** Latigo's facts under the names of OpenTelemetry's conventions for generative AI. */
import { basename } from 'node:path'
import type { Attributes } from '@opentelemetry/api'
import { type Content, innerCall, type ReplyPart, rawCalls } from '../../../core/content'
import type { AssistantMessage, Charge } from '../../../core/entry'
import { promptTokens } from '../../../core/ledger'
import { providerOf } from '../../../core/model'
import { clip } from '../../../core/text'
import type { Redactor } from '../redact'

const LONGEST_TEXT = 16_000
const LONGEST_VALUE = 64_000

/** Where the conventions have another name than Latigo. */
const PROVIDERS = new Map([
  ['bedrock', 'aws.bedrock'],
  ['vertex', 'gcp.vertex_ai'],
  ['google', 'gcp.gemini'],
  ['azure', 'azure.ai.openai'],
  ['mistral', 'mistral_ai'],
  ['xai', 'x_ai'],
])

export function modelAttributes(id: string) {
  const provider = providerOf(id)
  const name = id.slice(provider.length + 1)
  return {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': PROVIDERS.get(provider) ?? provider,
    // The folder of a model's file is a path like any other.
    'gen_ai.request.model': /\.gguf$/i.test(name) ? basename(name) : name,
  }
}

export const usageAttributes = ({ usage, cost, cacheMiss }: Charge): Attributes => ({
  'gen_ai.usage.input_tokens': promptTokens(usage),
  'gen_ai.usage.output_tokens': usage.output,
  'gen_ai.usage.cache_read.input_tokens': usage.cacheRead,
  'gen_ai.usage.cache_creation.input_tokens': usage.cacheWrite,
  'latigo.cost.usd': cost ?? undefined,
  'latigo.cache_miss.cause': cacheMiss?.cause,
})

export function finishReason({ stop, parts }: AssistantMessage): string {
  if (stop === 'end') return rawCalls(parts).length > 0 ? 'tool_call' : 'stop'
  return stop === 'output_cap' ? 'length' : stop
}

export function messagePart(part: Content | ReplyPart): object {
  if (part.type === 'image') return { type: 'text', content: '[image]' }
  if (part.type !== 'call') return { type: part.type === 'text' ? 'text' : 'reasoning', content: part.text }
  const { id, name, input } = innerCall(part)
  return { type: 'tool_call', id, name, arguments: input }
}

/** The only way for words into a span. Without a redactor, nothing passes. */
export const contentOf =
  (redact: Redactor | undefined) =>
  (name: string, value: unknown): Attributes => {
    if (!redact || value === undefined) return {}
    const text = typeof value === 'string' ? redact.text(value, LONGEST_TEXT) : redact.json(value, LONGEST_TEXT)
    return { [name]: clip(text, LONGEST_VALUE) }
  }
