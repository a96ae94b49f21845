/** Has the model summarise the conversation. */
import { rebuild, tailLength } from '../context/compaction/rebuild'
import type { Room } from '../context/compaction/room'
import { readSummary, type Summary, summaryRequest } from '../context/compaction/summary'
import { type Item, isReply, itemsOf, messagesOf, sizeOf } from '../context/items'
import { tokensOf } from '../context/tokens'
import type { ExtraUsage } from '../core/entry'
import { type Event, warning } from '../core/event'
import type { Failure, Route } from '../core/model'
import { askAside } from './aside'
import { marksFor, outputRoom } from './marks'
import type { Turn } from './ports'

interface Wish {
  room: Room
  focus: string
  /** The conversation after the cheaper stages. */
  staged: readonly Item[]
  /** The server has just refused the conversation as it stands. */
  wasRefused: boolean
}

function newestPart(items: readonly Item[], most: number): Item[] {
  const shares = { words: most * 0.2, summary: most * 0.1, lastWords: 0, tail: most * 0.6, lastStep: 0 }
  return rebuild(items, undefined, { shares, spared: tailLength(items, shares.tail), pointer: () => '', hint: '' })
    .items
}

/** Asks with the conversation as it was sent, so that the cache serves, unless that no longer fits. */
export async function* summarize(
  turn: Turn,
  route: Route,
  { room, focus, staged, wasRefused }: Wish,
): AsyncGenerator<Event, Summary | Failure> {
  const { epoch, messages, pinned } = turn.conversation
  const request = summaryRequest(room.shares.summary, focus)
  const most = room.limit - tokensOf(request)
  const sent = itemsOf(messages, pinned)
  // The last step survives the compaction, so the summary can do without it, unless the turn is over.
  const allButLast =
    messages.at(-1)?.kind === 'assistant' ? [] : sent.slice(0, Math.max(sent.findLastIndex(isReply), 0))
  const whole = [...(wasRefused ? [] : [sent, allButLast]), staged].find(
    (items) => items.some(isReply) && sizeOf(items) <= most,
  )
  const source = whole ?? newestPart(staged, most)
  if (!epoch || sizeOf(source) > most) return { problem: 'there is no room to ask for one' }
  if (!whole) yield warning('The conversation is larger than the window, so the summary covers only its newest steps.')

  yield { kind: 'compacting' }
  const charges: ExtraUsage[] = []
  const maxOutput = outputRoom(route.model.output.usual, marksFor(turn, route), room.real(source) + tokensOf(request))
  const result = await askAside(
    route,
    { ...epoch, messages: [...messagesOf(source), request], maxOutput },
    { purpose: 'compaction', signal: turn.signal, retry: turn.retry, charge: (usage) => charges.push(usage) },
  )
  for (const usage of charges) yield turn.append(usage)
  return result.kind === 'reply' ? readSummary(result) : result
}
