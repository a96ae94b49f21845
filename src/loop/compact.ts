/** One compaction: the stages in order, cheapest first, until the conversation is small enough. */
import { carriedNotice, prepare, withCarried } from '../context/compaction/carry'
import { rebuild, tailLength } from '../context/compaction/rebuild'
import { roomFor } from '../context/compaction/room'
import { collapse, microcompact, type Staged, snip } from '../context/compaction/stages'
import { isReply, messagesOf, sizeOf } from '../context/items'
import { estimate, scaleOf, usedTokens } from '../context/tokens'
import { learnedFrom } from '../context/window'
import { snapshotOf } from '../core/conversation'
import type { Compact, Outcome } from '../core/entry'
import { type Event, warning } from '../core/event'
import type { Failure, Route } from '../core/model'
import { marksFor, pointerFor, recallHint } from './marks'
import type { Turn } from './ports'
import { OUTAGES } from './recovery'
import { summarize } from './summarize'

export interface Cause {
  trigger: Compact['trigger']
  /** The request's size, if the server has just named it. */
  tokens?: number | undefined
  /** The user's wish for the summary. */
  focus?: string
}

const CHEAP = [
  ['snip', snip],
  ['microcompact', microcompact],
  ['collapse', collapse],
] as const
/** Stages that come this close to the aim are not worth a model's time to better. */
const CLOSE_ENOUGH = 1.25
const MOST_NAMED = 50

/** Ends the turn, unless it can go on without a summary. An outage will pass, and is not worth the history. */
function* afterFailure(
  failure: Failure | { problem: string },
  trigger: Cause['trigger'],
  isStuck: boolean,
): Generator<Event, Outcome | undefined> {
  const message = `The summary failed, so it changed nothing: ${'kind' in failure ? failure.message : `${failure.problem}.`}`
  if (trigger === 'manual') return { reason: 'command_failed', message }
  if (isStuck && 'kind' in failure && OUTAGES.includes(failure.type))
    return { reason: 'model_error', failure: failure.type, message }
  yield warning(message)
  return undefined
}

/** Returns whether anything changed, or why the turn cannot go on. */
export async function* compact(turn: Turn, route: Route, cause: Cause): AsyncGenerator<Event, boolean | Outcome> {
  const { overseer, signal } = turn
  const trigger = cause.trigger === 'manual' ? 'manual' : 'auto'
  const objection = await overseer?.beforeCompaction(trigger, cause.focus ?? '', signal)
  if (signal.aborted) return { reason: 'interrupted', during: 'sampling' }
  if (objection && trigger === 'manual') return { reason: 'command_failed', message: objection }
  if (objection) yield warning(objection)
  const done = objection ? [] : yield* runStages(turn, route, cause)
  if ('reason' in done) return done
  for (const entry of done) yield turn.append(entry)
  if (done.length === 0) return false
  const summary = done.find((entry) => entry.summary)?.summary ?? ''
  for (const news of (await overseer?.afterCompaction(trigger, summary, signal)) ?? []) yield turn.append(news)
  return true
}

/** Returns the entries to log. */
async function* runStages(turn: Turn, route: Route, cause: Cause): AsyncGenerator<Event, Compact[] | Outcome> {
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
  function take(stage: Compact['stage'], { items: kept, dropped, ...more }: Staged & Pick<Compact, 'summary'>): void {
    items = kept
    const sizes = { before: done.at(-1)?.after ?? used, after: room.real(items) }
    const gone = { dropped: dropped.slice(-MOST_NAMED), droppedInAll: dropped.length }
    done.push({ kind: 'compact', stage, trigger, ...sizes, ...gone, ...more })
  }

  // A server that finds it long, when it seems short, is right.
  const isDisputed = trigger === 'overflow' || (trigger === 'auto' && room.real(items) < used * 0.9)
  const mustSummarize = trigger === 'manual' || (isDisputed && sizeOf(items) <= room.low)
  for (const [stage, run] of mustSummarize && sizeOf(items) <= room.limit ? [] : CHEAP) {
    const need = { excess: sizeOf(items) - room.low, spared: tailLength(items, room.shares.tail), pointer }
    const staged = need.excess > 0 ? run(items, need) : undefined
    if (staged?.dropped.length) take(stage, staged)
  }

  const isTooLarge = sizeOf(items) > Math.min(room.low * CLOSE_ENOUGH, room.limit)
  if (trigger !== 'idle' && (mustSummarize || isTooLarge)) {
    const wish = { room, focus, staged: items, wasRefused: trigger === 'overflow' }
    const summary = trigger === 'manual' || items.some(isReply) ? yield* summarize(turn, route, wish) : undefined
    if (turn.signal.aborted) return { reason: 'interrupted', during: 'sampling' }
    const refusal = summary && 'kind' in summary && summary.type === 'overflow' ? summary : undefined
    const window = refusal?.overflow?.window
    if (window && window < marks.window) {
      turn.context.learned.set(route.model.id, learnedFrom(window, used))
      return yield* runStages(turn, route, cause)
    }
    // The conversation's own next request would be refused too.
    if (refusal && !window && trigger === 'auto') {
      turn.context.learned.set(route.model.id, learnedFrom(window, used))
      return yield* runStages(turn, route, { trigger: 'overflow' })
    }
    const spared = messages.at(-1)?.kind === 'assistant' ? 0 : tailLength(items, room.shares.tail)
    const how = { shares: room.shares, pointer, hint: recallHint(turn), spared }
    if (summary && 'text' in summary) {
      yield* turn.context.remember(summary.facts).map(warning)
      take('summary', { ...rebuild(items, summary.text, how), summary: summary.text })
    } else {
      const isStuck = sizeOf(items) > room.limit || (trigger === 'overflow' && done.length === 0)
      const outcome = summary && (yield* afterFailure(summary, trigger, isStuck))
      if (outcome) return outcome
      const trimmed = isStuck ? rebuild(items, undefined, how) : undefined
      if (trimmed?.dropped.length) take('trim', trimmed)
    }
  }

  const last = done.at(-1)
  if (last) last.state = snapshotOf(conversation, messagesOf(withCarried(items, carried)))
  return done
}
