/** Reads a reply from its events. */
import { isDeepStrictEqual } from 'node:util'
import { APIError, type OpenAI } from 'openai'
import { type JsonObject, lookUp, type ReplyPart, uniqueCallId } from '../../core/content'
import type { CallReady, Delta, Reply, StopReason, Usage } from '../../core/model'
import { oneLine } from '../../core/text'
import type { Tally } from '../parts'
import { callOf, type Item, saidIn, thinkingOf, withoutBlanks } from './items'

type Event = OpenAI.Responses.ResponseStreamEvent
type Response = OpenAI.Responses.Response

interface Draft {
  /** Its latest form. */
  item: Item
  /** Of a call. */
  id: string
  streamed: string
  /** Once the item is done. */
  part?: ReplyPart
}

const STOPS: Record<string, StopReason> = {
  completed: 'end',
  max_output_tokens: 'output_cap',
  content_filter: 'refusal',
}

/** A whole response as the one event that would have ended its stream. */
export function eventsOf(response: JsonObject): Event[] | undefined {
  const { output, status, error } = response
  if (!Array.isArray(output) && status !== 'failed') return undefined
  const type = status === 'failed' || error ? 'failed' : !status || status === 'completed' ? 'completed' : 'incomplete'
  return [{ type: `response.${type}`, response: response as unknown as Response, sequence_number: 0 }]
}

function usageOf({
  input_tokens,
  input_tokens_details,
  output_tokens,
}: Partial<OpenAI.Responses.ResponseUsage>): Usage {
  const cacheRead = input_tokens_details?.cached_tokens ?? 0
  const cacheWrite = input_tokens_details?.cache_write_tokens ?? 0
  const input = Math.max((input_tokens ?? 0) - cacheRead - cacheWrite, 0)
  return { input, output: output_tokens ?? 0, cacheRead, cacheWrite }
}

const isKnown = (item: OpenAI.Responses.ResponseOutputItem): item is Item =>
  item.type === 'reasoning' || item.type === 'message' || item.type === 'function_call'

const partOf = (item: Item, id: string): ReplyPart =>
  item.type === 'reasoning' ? thinkingOf(item) : item.type === 'message' ? saidIn(item) : callOf(item, id)

/** For an item that the server never closed. The ciphertext that opened it may be only a piece. */
function fromDeltas({ item, id, streamed }: Draft): ReplyPart {
  if (item.type === 'reasoning') return { type: 'thinking', text: streamed.toWellFormed() }
  if (item.type === 'function_call') return callOf({ ...item, arguments: streamed || item.arguments }, id)
  return saidIn({ ...item, content: [{ type: 'output_text', text: streamed, annotations: [] }] })
}

/** A server that numbers one item in two ways would have it run twice, and then refuse its id in every later request. */
const repeats = (draft: Draft, other: Draft): boolean =>
  !!draft.item.id &&
  draft.item.id === other.item.id &&
  !!other.part &&
  (!draft.part || isDeepStrictEqual(draft.item, other.item))

function stopOf(reason: string, items: Item[]): Pick<Reply, 'stop' | 'stopDetail'> {
  const pieces = items.flatMap((item) => (item.type === 'message' ? (item.content ?? []) : []))
  const refusal = pieces.find((piece) => piece.type === 'refusal')
  if (refusal) return { stop: 'refusal', stopDetail: oneLine(refusal.refusal, 300) }
  return { stop: lookUp(STOPS, reason) ?? 'other', stopDetail: reason }
}

/** Undefined if the events end with no terminal one, which the SDK lets pass in silence. */
export async function* readReply(
  events: AsyncIterable<Event> | Iterable<Event>,
  usedCallIds: ReadonlySet<string>,
  spent: Tally,
): AsyncGenerator<Delta | CallReady, Reply | undefined> {
  const drafts = new Map<number, Draft>()
  const isTaken = (id: string) => usedCallIds.has(id) || [...drafts.values()].some((other) => other.id === id)

  function dropIfRepeat(index: number, draft: Draft): boolean {
    const isRepeat = [...drafts.values()].some((other) => other !== draft && repeats(draft, other))
    return isRepeat && drafts.delete(index)
  }

  function open(index: number, item: Item): Draft {
    const draft = { item, id: item.type === 'function_call' ? uniqueCallId(item.call_id, isTaken) : '', streamed: '' }
    drafts.set(index, draft)
    return draft
  }

  function* extend(index: number, text: string): Generator<Delta> {
    const draft = drafts.get(index)
    if (!draft) return
    const { item, id } = draft
    draft.streamed += text
    if (item.type === 'function_call') yield { kind: 'delta', type: 'call', index, id, name: item.name, text }
    else if (text) yield { kind: 'delta', type: item.type === 'message' ? 'text' : 'thinking', index, text }
  }

  function* close(index: number, item: Item): Generator<Delta | CallReady> {
    const draft = drafts.get(index) ?? open(index, item)
    const part = partOf(item, draft.id)
    Object.assign(draft, { item, part })
    if (dropIfRepeat(index, draft)) return
    if (!draft.streamed)
      yield* extend(index, part.type === 'call' ? (part.raw ?? JSON.stringify(part.input)) : part.text)
    if (part.type === 'call' && item.status !== 'incomplete') yield { kind: 'call_ready', call: part }
  }

  /** The last event lists the items again. Some servers leave them out there, and Azure has the ciphertext only there. */
  function* finish({ output }: Response, reason: string): Generator<Delta | CallReady, Reply> {
    for (const [index, item] of (output ?? []).entries()) {
      const draft = drafts.get(index)
      if (!isKnown(item) || (draft && draft.item.type !== item.type)) continue
      if (!draft?.part || (draft.item.type === 'reasoning' && !draft.item.encrypted_content)) yield* close(index, item)
    }
    for (const [index, draft] of drafts) dropIfRepeat(index, draft)
    const ordered = [...drafts].sort(([a], [b]) => a - b).map(([, draft]) => draft)
    const parts = withoutBlanks(ordered.map((draft) => draft.part ?? fromDeltas(draft)))
    const items = ordered.map(({ item }) => item)
    return { kind: 'reply', parts, ...stopOf(reason, items), usage: spent.usage }
  }

  for await (const event of events) {
    if ('response' in event && event.response?.usage) spent.usage = usageOf(event.response.usage)
    switch (event.type) {
      case 'response.output_item.added':
        if (!isKnown(event.item)) break
        open(event.output_index, event.item)
        yield* extend(event.output_index, '')
        break
      case 'response.reasoning_summary_part.added':
        if (event.summary_index > 0) yield* extend(event.output_index, '\n\n')
        break
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
      case 'response.output_text.delta':
      case 'response.function_call_arguments.delta':
        yield* extend(event.output_index, event.delta)
        break
      case 'response.output_item.done':
        if (isKnown(event.item)) yield* close(event.output_index, event.item)
        break
      case 'response.completed':
        return yield* finish(event.response, 'completed')
      case 'response.incomplete': {
        const { incomplete_details, status } = event.response
        return yield* finish(event.response, incomplete_details?.reason ?? status ?? 'incomplete')
      }
      // The SDK throws only for an error whose event is named so, and for neither of these.
      case 'response.failed':
        throw new APIError(undefined, event.response.error ?? { message: 'the response failed' }, undefined, undefined)
      case 'error':
        throw new APIError(undefined, event, undefined, undefined)
    }
  }
  return undefined
}
