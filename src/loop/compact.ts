/** One compaction: the stages in order, cheapest first, until the conversation is small enough. */
import { carriedNotice, prepare, withCarried } from '../context/compaction/carry'
import { rebuild, tailLength } from '../context/compaction/rebuild'
import { type Room, roomFor } from '../context/compaction/room'
import { collapse, microcompact, type Staged, snip } from '../context/compaction/stages'
import { readSummary, type Summary, summaryRequest } from '../context/compaction/summary'
import { type Item, isReply, itemsOf, messagesOf, sizeOf } from '../context/items'
import { estimate, scaleOf, tokensOf, usedTokens } from '../context/tokens'
import { snapshotOf } from '../core/conversation'
import type { Compact, ExtraUsage, Message, Outcome } from '../core/entry'
import { type Event, warning } from '../core/event'
import type { Route } from '../core/model'
import { askAside } from './aside'
import { marksFor, outputRoom, pointerFor, recallHint } from './marks'
import type { Turn } from './ports'

export interface Cause {
  trigger: Compact['trigger']
  /** The request's size, if the server has just named it. */
  tokens?: number | undefined
  /** The user's wish for the summary. */
  focus?: string
}

const CHEAP = { snip, microcompact, collapse }
/** Stages that come this close to the aim are not worth a model's time to better. */
const CLOSE_ENOUGH = 1.25
const MOST_NAMED = 50

/** Asks with the conversation as it was sent, so that the cache serves, unless that no longer fits. */
async function* summarize(
  turn: Turn,
  route: Route,
  room: Room,
  { focus = '', trigger }: Cause,
  staged: readonly Item[],
): AsyncGenerator<Event, Summary> {
  const { epoch, messages, pinned } = turn.conversation
  const request = summaryRequest(room.shares.summary, focus)
  const most = room.limit - tokensOf(request)
  const sent = itemsOf(messages, pinned)
  const whole = trigger === 'overflow' ? [] : [sent, sent.slice(0, Math.max(sent.findLastIndex(isReply), 0))]
  const shares = { words: most * 0.25, summary: most * 0.15, tail: most * 0.5, lastStep: 0 }
  const newest = () =>
    rebuild(staged, undefined, { shares, spared: tailLength(staged, shares.tail), pointer: () => '', hint: '' }).items
  const source = [...whole, staged].find((items) => items.some(isReply) && sizeOf(items) <= most) ?? newest()
  if (!epoch || sizeOf(source) > most) return { problem: 'there is no room to ask for one' }

  const charges: ExtraUsage[] = []
  const asked: Message[] = [...messagesOf(source), request]
  const maxOutput = outputRoom(route.model.output.usual, marksFor(turn, route), room.real(source) + tokensOf(request))
  yield { kind: 'compacting' }
  const result = await askAside(
    route,
    { ...epoch, messages: asked, maxOutput },
    { purpose: 'compaction', signal: turn.signal, retry: turn.retry, charge: (usage) => charges.push(usage) },
  )
  for (const usage of charges) yield turn.append(usage)
  return result.kind === 'reply' ? readSummary(result) : { problem: result.message.replace(/\.$/, '') }
}

/** Returns whether anything changed, or why the turn cannot go on. */
export async function* compact(turn: Turn, route: Route, cause: Cause): AsyncGenerator<Event, boolean | Outcome> {
  const { conversation } = turn
  const { epoch, messages } = conversation
  const { trigger, tokens: used = usedTokens(conversation) } = cause
  const pointer = pointerFor(turn)
  const carried = carriedNotice(conversation, turn.context.carried())
  let items = prepare(conversation)
  const scale = scaleOf(used, estimate(epoch, messages))
  const room = roomFor({ epoch, items, carried, marks: marksFor(turn, route), scale })
  if (room.obstacle) return { reason: 'context_full', message: room.obstacle }

  const done: Compact[] = []
  function take(stage: Compact['stage'], staged: Staged, more?: Pick<Compact, 'summary'>): void {
    items = staged.items
    const sizes = { before: done.at(-1)?.after ?? used, after: room.real(items) }
    const dropped = staged.dropped.slice(-MOST_NAMED)
    done.push({ kind: 'compact', stage, trigger, ...sizes, dropped, droppedInAll: staged.dropped.length, ...more })
  }

  // A server that finds it too long, when it seems short, is right.
  const mustSummarize = trigger === 'manual' || (trigger !== 'idle' && sizeOf(items) <= room.low)
  for (const stage of mustSummarize ? [] : (['snip', 'microcompact', 'collapse'] as const)) {
    const need = { excess: sizeOf(items) - room.low, spared: tailLength(items, room.shares.tail), pointer }
    const staged = need.excess > 0 ? CHEAP[stage](items, need) : undefined
    if (staged?.dropped.length) take(stage, staged)
  }

  const hint = recallHint(turn)
  const isAtRest = messages.at(-1)?.kind === 'assistant'
  const how = () => ({ shares: room.shares, pointer, hint, spared: isAtRest ? 0 : tailLength(items, room.shares.tail) })
  const isTooLarge = () => sizeOf(items) > Math.min(room.low * CLOSE_ENOUGH, room.limit)
  if (trigger !== 'idle' && (mustSummarize || isTooLarge())) {
    const hasHistory = items.some(isReply)
    const summary = hasHistory ? yield* summarize(turn, route, room, cause, items) : undefined
    if (turn.signal.aborted) return { reason: 'interrupted', during: 'sampling' }
    if (summary && 'text' in summary) {
      for (const problem of turn.context.remember(summary.facts)) yield warning(problem)
      take('summary', rebuild(items, summary.text, how()), { summary: summary.text })
    } else {
      const failure = summary && `The summary failed, so it changed nothing: ${summary.problem}.`
      if (trigger === 'manual') return { reason: 'command_failed', message: failure ?? 'There is nothing to compact.' }
      if (failure) yield warning(failure)
      const isStuck = sizeOf(items) > room.limit || (trigger === 'overflow' && done.length === 0)
      const trimmed = isStuck ? rebuild(items, undefined, how()) : undefined
      if (trimmed?.dropped.length) take('trim', trimmed)
    }
  }

  const last = done.at(-1)
  if (last) last.state = snapshotOf(conversation, messagesOf(withCarried(items, carried)))
  for (const entry of done) yield turn.append(entry)
  return !!last
}
