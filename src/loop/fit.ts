/** Decides, ahead of each request, whether the conversation must shrink. Trimming a little each time would forfeit the cache each time. */
import { stepBudget } from '../context/compaction/room'
import { squeeze } from '../context/compaction/shorten'
import { IDLE_CYCLES, thrashWatch } from '../context/compaction/thrash'
import { fitImages } from '../context/images'
import { epochTokens, tokensOf, total, usedTokens } from '../context/tokens'
import { learnedFrom, type Marks } from '../context/window'
import { callLabel, callsOf } from '../core/content'
import type { Compact, Outcome } from '../core/entry'
import { type Event, warning } from '../core/event'
import type { Failure, Route } from '../core/model'
import type { Cause } from './compact'
import { limitReached } from './limits'
import { marksFor, outputRoom, pointerFor } from './marks'
import type { Turn } from './ports'

export interface Fitter {
  ahead(route: Route): AsyncGenerator<Event, Outcome | undefined>
  /** For a request that the server found too long. Returns whether the next one will differ. */
  after(refusal: Failure, route: Route): AsyncGenerator<Event, Outcome | boolean>
}

/** How far a conversation must grow past its last compaction, as a share of the high mark, before the next. */
const LEAST_GROWTH = 0.15
/** With the cache cold anyway, the cheap stages cost nothing from this share of the high mark on. */
const COLD_MARK = 0.7

const THRASHING = `Paused: ${IDLE_CYCLES} times running, the model filled the context again with what it had already read, and changed nothing. The task may need more at once than the window holds. Use --continue with a narrower task, or a model with a larger window.`

/** The newest results have not been sent yet, so cutting them leaves the prefix as it is. */
function budget(turn: Turn, marks: Marks): Compact | undefined {
  const { conversation } = turn
  const at = conversation.messages.findLastIndex(({ kind }) => kind === 'assistant')
  const [reply, ...rest] = conversation.messages.slice(Math.max(at, 0))
  const whole = rest.filter((message) => message.kind === 'tool_result')
  const cut = squeeze(whole, stepBudget(marks, whole), pointerFor(turn))
  const results = cut.filter((result, index) => result !== whole[index])
  if (reply?.kind !== 'assistant' || results.length === 0) return undefined
  const calls = callsOf(reply.parts).filter(({ id }) => results.some(({ callId }) => callId === id))
  const before = usedTokens(conversation)
  const after = before - total(whole, tokensOf) + total(cut, tokensOf)
  const dropped = calls.map((call) => `part of the output of ${callLabel(call)}`)
  return {
    kind: 'compact',
    stage: 'budget',
    trigger: 'auto',
    before,
    after,
    dropped,
    droppedInAll: calls.length,
    results,
  }
}

/** A fallback, or a window that proves small, may call for other tools. The session's model stays what it is. */
function* refit(turn: Turn, route: Route): Generator<Event> {
  const { epoch } = turn.conversation
  const wanted = turn.context.epochFor(route.model, marksFor(turn, route).window)
  if (epoch && wanted.outfit !== epoch.outfit) yield turn.append({ ...wanted, model: epoch.model })
}

export function createFitter(turn: Turn): Fitter {
  const { conversation, context } = turn
  const isThrashing = thrashWatch()
  /** Also set by a compaction that came to nothing, so that it is not tried again at each step. */
  let lastSize = conversation.compactedTo

  async function* shrink(route: Route, cause: Cause): AsyncGenerator<Event, Outcome | boolean> {
    if (isThrashing(conversation)) return { reason: 'thrashing', message: THRASHING }
    const result = yield* (await import('./compact')).compact(turn, route, cause)
    lastSize = result === true ? conversation.compactedTo : usedTokens(conversation)
    // A summary may have spent the rest of the budget.
    return (typeof result === 'boolean' && limitReached(turn.limits, 0, turn.ledger)) || result
  }

  return {
    async *ahead(route) {
      yield* refit(turn, route)
      const repair = fitImages(conversation.messages)
      if (repair) yield* [turn.append(repair), warning(repair.reason)]
      const marks = marksFor(turn, route)
      const cut = budget(turn, marks)
      if (cut) yield turn.append(cut)

      const { isAuto, cacheTtlMs } = context.tuning()
      const used = usedTokens(conversation)
      const isPast = (mark: number) =>
        used > Math.min(Math.max(mark, lastSize + marks.high * LEAST_GROWTH), marks.limit)
      const isCold = !!conversation.measured && Date.now() - Date.parse(conversation.measured.time) > cacheTtlMs
      const trigger = isPast(marks.high) ? 'auto' : isCold && isPast(marks.high * COLD_MARK) && 'idle'
      const result = isAuto && trigger && (yield* shrink(route, { trigger }))
      return typeof result === 'boolean' ? undefined : result
    },

    async *after({ message, overflow: { tokens, window, wasSilent } = {} }, route) {
      if (wasSilent) yield warning(message)
      const used = tokens ?? usedTokens(conversation)
      const roomNow = () => outputRoom(route.model.output.usual, marksFor(turn, route), usedTokens(conversation))
      const roomBefore = roomNow()
      context.learned.set(route.model.id, learnedFrom(window, used))
      const ahead = epochTokens(conversation.epoch)
      yield* refit(turn, route)
      const saved = ahead - epochTokens(conversation.epoch)
      // It may be the output cap that did not fit.
      if (window && used - saved <= marksFor(turn, route).high && (saved > 0 || roomNow() < roomBefore)) return true
      return (
        context.tuning().isAuto && (yield* shrink(route, { trigger: 'overflow', tokens: tokens && tokens - saved }))
      )
    },
  }
}
