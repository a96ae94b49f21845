/** Reads a reply from its events. */
import type { Anthropic } from '@anthropic-ai/sdk'
import { lookUp, type ReplyPart, text, uniqueCallId } from '../../core/content'
import type { CallReady, Delta, Reply, StopReason, Usage } from '../../core/model'
import { isWorthKeeping, type Tally, toolCall } from '../parts'

type StreamEvent = Anthropic.RawMessageStreamEvent
export type Events = AsyncIterable<StreamEvent> | Iterable<StreamEvent>

const STOPS: Record<string, StopReason> = {
  end_turn: 'end',
  stop_sequence: 'end',
  tool_use: 'end',
  max_tokens: 'output_cap',
  model_context_window_exceeded: 'output_cap',
  refusal: 'refusal',
}

/** A block being received. `streamed` gathers its text, its thinking or its arguments. */
interface Draft {
  start: Anthropic.ContentBlock
  streamed: string
  signature: string
  part?: ReplyPart | undefined
}

/** A whole message as the events that would have streamed it, so that one reader serves both. */
export function eventsOf(message: Anthropic.Message | undefined): Events | undefined {
  if (!Array.isArray(message?.content)) return undefined
  const blocks = message.content.map(
    (content_block, index): StreamEvent => ({ type: 'content_block_start', index, content_block }),
  )
  return [{ type: 'message_start', message }, ...blocks, { type: 'message_stop' }]
}

function finish({ start, streamed, signature }: Draft): ReplyPart | undefined {
  switch (start.type) {
    case 'text':
      return text((start.text ?? '') + streamed)
    case 'thinking':
      return {
        type: 'thinking',
        text: (start.thinking ?? '') + streamed,
        signature: signature || (start.signature ?? ''),
      }
    case 'redacted_thinking':
      return { type: 'thinking', text: '', redacted: start.data }
    case 'tool_use':
      return toolCall(start.id, start.name, streamed || JSON.stringify(start.input ?? {}))
    default:
      return undefined
  }
}

/** The counts are running totals, and a null leaves the earlier one standing. */
const withCounts = (usage: Usage, counts: Partial<Anthropic.MessageDeltaUsage> | null): Usage => ({
  input: counts?.input_tokens ?? usage.input,
  output: counts?.output_tokens ?? usage.output,
  cacheRead: counts?.cache_read_input_tokens ?? usage.cacheRead,
  cacheWrite: counts?.cache_creation_input_tokens ?? usage.cacheWrite,
})

function absorb(draft: Draft, index: number, delta: Anthropic.RawContentBlockDelta): Delta | undefined {
  const add = (more: string) => {
    draft.streamed += more
    return { kind: 'delta', index, text: more } as const
  }
  if (delta.type === 'signature_delta') draft.signature = delta.signature
  if (delta.type === 'text_delta') return { ...add(delta.text), type: 'text' }
  if (delta.type === 'thinking_delta') return { ...add(delta.thinking), type: 'thinking' }
  if (delta.type === 'input_json_delta' && draft.start.type === 'tool_use')
    return { ...add(delta.partial_json), type: 'call', id: draft.start.id, name: draft.start.name }
  return undefined
}

/** Undefined if the events end before `message_stop`, which the SDK lets pass in silence. */
export async function* readReply(
  events: Events,
  usedCallIds: ReadonlySet<string>,
  spent: Tally,
): AsyncGenerator<Delta | CallReady, Reply | undefined> {
  const drafts = new Map<number, Draft>()
  const isTaken = (id: string) =>
    usedCallIds.has(id) || [...drafts.values()].some(({ start }) => 'id' in start && start.id === id)
  let ending: Partial<Pick<Anthropic.Message, 'stop_reason' | 'stop_details'>> = {}

  for await (const event of events) {
    const draft = 'index' in event ? drafts.get(event.index) : undefined
    if (event.type === 'message_start') {
      spent.usage = withCounts(spent.usage, event.message.usage)
      ending = event.message
    } else if (event.type === 'message_delta') {
      spent.usage = withCounts(spent.usage, event.usage)
      if (event.delta?.stop_reason) ending = event.delta
    } else if (event.type === 'content_block_start') {
      const block = event.content_block
      const start = block.type === 'tool_use' ? { ...block, id: uniqueCallId(block.id, isTaken) } : block
      drafts.set(event.index, { start, streamed: '', signature: '' })
    } else if (event.type === 'content_block_delta' && draft) {
      const delta = absorb(draft, event.index, event.delta)
      if (delta) yield delta
    } else if (event.type === 'content_block_stop' && draft) {
      draft.part = finish(draft)
      if (draft.part?.type === 'call') yield { kind: 'call_ready', call: draft.part }
    } else if (event.type === 'message_stop') {
      const parts = [...drafts.values()].flatMap((each) => each.part ?? finish(each) ?? []).filter(isWorthKeeping)
      const reason = ending.stop_reason ?? 'end_turn'
      return {
        kind: 'reply',
        parts,
        stop: lookUp(STOPS, reason) ?? 'other',
        stopDetail: ending.stop_details?.category ?? reason,
        usage: spent.usage,
      }
    }
  }
  return undefined
}
