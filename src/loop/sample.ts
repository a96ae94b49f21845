/** Gets one reply out of the models, through retries, repairs and fallbacks. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { AssistantMessage, Charge, Outcome } from '../core/entry'
import { type Event, warning } from '../core/event'
import { costOf, NO_USAGE, totalTokens } from '../core/ledger'
import type { Failure, Reply } from '../core/model'
import { limitReached } from './limits'
import type { Turn } from './ports'
import { recover } from './recovery'
import type { EarlyReads } from './schedule'

/** After this many broken streams, something on the way probably cannot carry one. */
const STREAM_TRIES = 2

type Sampling<Result> = AsyncGenerator<Event, Result>

/** A fallback or a raised output cap lasts for the rest of the turn. */
export function createSampler(turn: Turn): (reads: EarlyReads) => Sampling<AssistantMessage | Outcome> {
  const { conversation, signal } = turn
  let [route, ...fallbacks] = turn.routes
  let cap: 'usual' | 'raised' | 'refused' = 'usual'
  let mustWarnOfNoUsage = (turn.limits.maxBudgetUsd ?? turn.limits.maxBudgetTokens) !== undefined

  const charge = ({ usage }: Reply): Charge => ({
    model: route.model.id,
    usage,
    cost: costOf(usage, route.model.prices),
  })

  async function* attempt(reads: EarlyReads, stream: boolean): Sampling<Reply | Failure> {
    reads.discard()
    yield { kind: 'request', model: route.model.id }
    const { system = '', tools = [] } = conversation.epoch ?? {}
    const { messages, callIds: usedCallIds } = conversation
    const maxOutput = route.model.output[cap === 'raised' ? 'most' : 'usual']
    const pieces = route.stream({ system, tools, messages, usedCallIds, maxOutput, stream }, signal)
    for (;;) {
      const piece = await pieces.next()
      if (piece.done) return piece.value
      if (piece.value.kind === 'delta') yield piece.value
      else reads.offer(piece.value.call)
    }
  }

  async function* persist(reads: EarlyReads): Sampling<Reply | Failure> {
    for (let retries = 0, brokenStreams = 0; ; ) {
      const result = yield* attempt(reads, brokenStreams < STREAM_TRIES)
      if (result.kind === 'reply' || signal.aborted) return result
      if (result.type === 'broken_stream') brokenStreams++

      const [fallback, ...others] = fallbacks
      const next = recover(result, {
        messages: conversation.messages,
        retries,
        hasFallback: !!fallback,
        policy: turn.retry,
      })
      if (next.action === 'repair') {
        yield* [turn.append(next.repair), warning(`${next.repair.reason} ${result.message}`)]
      } else if (next.action === 'retry') {
        yield { kind: 'retry', attempt: ++retries, maxRetries: next.maxRetries, delayMs: next.delayMs, failure: result }
        await sleep(next.delayMs, undefined, { signal }).catch(() => {})
        if (signal.aborted) return result
      } else if (next.action === 'fall_back' && fallback) {
        yield warning(`Falling back from ${route.model.id} to ${fallback.model.id}. ${result.message}`)
        ;[route, fallbacks, cap, retries, brokenStreams] = [fallback, others, 'usual', 0, 0]
      } else {
        return result
      }
    }
  }

  /** The higher cap is a guess. A server may refuse it at once, or only when the prompt has grown. */
  const refusesCap = (result: Reply | Failure): boolean =>
    cap === 'raised' && result.kind === 'failure' && (result.type === 'bad_request' || result.type === 'overflow')

  async function* withHigherCap(cut: Reply, reads: EarlyReads): Sampling<Reply | Failure | Outcome> {
    const { usual, most } = route.model.output
    yield turn.append({ kind: 'usage', ...charge(cut) })
    const limit = limitReached(turn.limits, 0, turn.ledger)
    if (limit) return limit
    yield warning(`The reply was cut off at ${usual} tokens. Asking again with room for ${most}.`)
    cap = 'raised'
    const result = yield* persist(reads)
    if (!refusesCap(result)) return result
    cap = 'refused'
    // The cut reply is continued instead, and has been paid for already.
    return { ...cut, usage: NO_USAGE }
  }

  return async function* sample(reads) {
    let first = yield* persist(reads)
    if (refusesCap(first)) {
      cap = 'refused'
      first = yield* persist(reads)
    }
    if (mustWarnOfNoUsage && first.kind === 'reply' && totalTokens(first.usage) === 0) {
      mustWarnOfNoUsage = false
      yield warning(`${route.model.id} reports no token counts, so the budget cannot be enforced. Use --max-turns.`)
    }
    const { usual, most } = route.model.output
    const canRaise = cap === 'usual' && usual < most
    const result =
      first.kind === 'reply' && first.stop === 'output_cap' && canRaise ? yield* withHigherCap(first, reads) : first
    if ('reason' in result) return result
    if (result.kind === 'failure') {
      if (signal.aborted) return { reason: 'interrupted', during: 'sampling' }
      return {
        reason: 'model_error',
        failure: result.type,
        message: result.message,
        ...(result.status && { status: result.status }),
      }
    }
    if (result.stop === 'end' || result.stop === 'output_cap')
      return { kind: 'assistant', parts: result.parts, stop: result.stop, ...charge(result) }
    // A refused or broken reply stays out of the history, and none of its calls run.
    yield turn.append({ kind: 'usage', ...charge(result) })
    const what = result.stop === 'refusal' ? 'The model refused to go on' : 'The model stopped without a usable reply'
    return { reason: 'unfinished', message: `${what} (${result.stopDetail ?? 'no reason given'}).` }
  }
}
