/** A reply, which a transcript spreads over a record for each block, and the results of its calls. */
import {
  callsOf,
  isObject,
  itemsOf,
  type JsonObject,
  objectOf,
  type ReplyPart,
  type ToolCall,
  text,
  textOf,
} from '../../core/content'
import { abandon } from '../../core/conversation'
import type { Charge, Fact, ToolResult } from '../../core/entry'
import type { StopReason, Usage } from '../../core/model'
import { isBlank } from '../../core/text'
import type { Blobs, Hunk, View } from '../../core/tool'
import { contentOf } from './content'
import { blocksIn, blocksOf, stringOf } from './record'

export type Pricing = (model: string, usage: Usage) => number | null

const STOPS = new Map<unknown, StopReason>([
  ['max_tokens', 'output_cap'],
  ['refusal', 'refusal'],
])

/** Providers refuse a lone surrogate, even in a call's arguments. */
const wellFormed = (input: JsonObject): JsonObject =>
  JSON.parse(JSON.stringify(input), (_, value) => (typeof value === 'string' ? value.toWellFormed() : value))

/** Thinking is dropped: it is signed over another system prompt and other tools, so it would never verify. */
function partsOf({ type, id, name, input, text: words }: JsonObject): ReplyPart[] {
  if (type === 'text' && typeof words === 'string' && !isBlank(words)) return [text(words)]
  if (type !== 'tool_use' || typeof id !== 'string') return []
  return [{ type: 'call', id, name: stringOf(name) ?? 'unnamed', input: wellFormed(objectOf(input)) }]
}

function chargeOf(message: JsonObject, price: Pricing): Charge {
  const counts = objectOf(message.usage)
  const tokens = (key: string) => (typeof counts[key] === 'number' ? counts[key] : 0)
  const usage = {
    input: tokens('input_tokens'),
    output: tokens('output_tokens'),
    cacheRead: tokens('cache_read_input_tokens'),
    cacheWrite: tokens('cache_creation_input_tokens'),
  }
  const model = `anthropic/${stringOf(message.model) ?? 'default'}`
  return { model, usage, cost: price(model, usage) }
}

export function replyFacts(records: readonly JsonObject[], price: Pricing): Fact[] {
  // Every block repeats the usage, and the last has the final counts.
  const last = records.at(-1) ?? {}
  const message = objectOf(last.message)
  const parts = records.flatMap(blocksOf).flatMap(partsOf)
  if (last.isApiErrorMessage) return [{ kind: 'turn_end', outcome: { reason: 'unfinished', message: textOf(parts) } }]
  if (message.model === '<synthetic>') return [] // Claude Code's filler, which no model wrote.
  const charge = chargeOf(message, price)
  if (parts.length === 0) return [{ kind: 'usage', ...charge }]
  const reply: Fact = { kind: 'assistant', parts, stop: STOPS.get(message.stop_reason) ?? 'end', ...charge }
  const goesOn = callsOf(parts).length > 0 || reply.stop === 'output_cap'
  return goesOn ? [reply] : [reply, { kind: 'turn_end', outcome: { reason: 'completed' } }]
}

const isHunk = (hunk: unknown): hunk is Hunk =>
  isObject(hunk) &&
  [hunk.oldStart, hunk.oldLines, hunk.newStart, hunk.newLines].every(Number.isInteger) &&
  Array.isArray(hunk.lines) &&
  hunk.lines.every((line) => typeof line === 'string')

function diffOf({ filePath, structuredPatch }: JsonObject): { view: View } | undefined {
  const hunks = itemsOf(structuredPatch).filter(isHunk)
  return typeof filePath === 'string' && hunks.length > 0
    ? { view: { type: 'diff', path: filePath, hunks } }
    : undefined
}

/** Without a record, the call may well have run: a transcript does not say. */
export async function resultOf(call: ToolCall, record: JsonObject | undefined, blobs: Blobs): Promise<ToolResult> {
  const block = record && blocksOf(record).find((each) => each.tool_use_id === call.id)
  if (!block) return abandon({ call, started: true })
  const content = await contentOf(blocksIn(block.content), blobs)
  return {
    kind: 'tool_result',
    callId: call.id,
    content: content.length > 0 ? content : [text('(no output)')],
    isError: block.is_error === true,
    ...diffOf(objectOf(record.toolUseResult)),
  }
}
