/** One compaction: the stages in order, cheapest first, until the conversation is small enough. */
import { carriedNotice, prepare, withCarried } from '../context/compaction/carry'
import { rebuild, tailLength } from '../context/compaction/rebuild'
import { roomFor } from '../context/compaction/room'
import { collapse, microcompact, type Staged, snip } from '../context/compaction/stages'
import { isReply, messagesOf, sizeOf } from '../context/items'
import { estimate, scaleOf, usedTokens } from '../context/tokens'
import { snapshotOf } from '../core/conversation'
import type { Compact, Outcome } from '../core/entry'
import { type Event, warning } from '../core/event'
import type { Route } from '../core/model'
import { marksFor, pointerFor, recallHint } from './marks'
import type { Turn } from './ports'
import { summarize } from './summarize'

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

/** Returns whether anything changed, or why the turn cannot go on. */
export async function* compact(turn: Turn, route: Route, cause: Cause): AsyncGenerator<Event, boolean | Outcome> {
  const { conversation } = turn
  const { epoch, messages } = conversation
  const { trigger, focus = '', tokens: used = usedTokens(conversation) } = cause
  const pointer = pointerFor(turn)
  const carried = carriedNotice(conversation, turn.context.carried())
  let items = prepare(conversation)
  const scale = scaleOf(used, estimate(epoch, messages))
  const marks = marksFor(turn, route)
  const room = roomFor({ epoch, items, carried, marks, scale })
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
  for (const stage of mustSummarize && sizeOf(items) <= room.limit
    ? []
    : (['snip', 'microcompact', 'collapse'] as const)) {
    const need = { excess: sizeOf(items) - room.low, spared: tailLength(items, room.shares.tail), pointer }
    const staged = need.excess > 0 ? CHEAP[stage](items, need) : undefined
    if (staged?.dropped.length) take(stage, staged)
  }

  const hint = recallHint(turn)
  const isAtRest = messages.at(-1)?.kind === 'assistant'
  const how = () => ({ shares: room.shares, pointer, hint, spared: isAtRest ? 0 : tailLength(items, room.shares.tail) })
  const isTooLarge = () => sizeOf(items) > Math.min(room.low * CLOSE_ENOUGH, room.limit)
  if (trigger !== 'idle' && (mustSummarize || isTooLarge())) {
    const wish = { room, focus, staged: items, wasRefused: trigger === 'overflow' }
    const hasHistory = trigger === 'manual' || items.some(isReply)
    const summary = hasHistory ? yield* summarize(turn, route, wish) : undefined
    if (turn.signal.aborted) return { reason: 'interrupted', during: 'sampling' }
    const window = summary && 'kind' in summary && summary.overflow?.window
    if (window && window < marks.window) {
      turn.context.learned.set(route.model.id, { window, isGuess: false })
      return yield* compact(turn, route, cause)
    }
    if (summary && 'text' in summary) {
      for (const problem of turn.context.remember(summary.facts)) yield warning(problem)
      take('summary', rebuild(items, summary.text, how()), { summary: summary.text })
    } else {
      const problem = summary && ('kind' in summary ? summary.message : `${summary.problem}.`)
      const failure = problem && `The summary failed, so it changed nothing: ${problem}`
      if (failure && trigger === 'manual') return { reason: 'command_failed', message: failure }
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
