import { fitImages } from '../context/images'
import type { Outcome } from '../core/entry'
import { type Event, warning } from '../core/event'
import { completion, firstVerdict, type Step } from '../core/step'
import { limitReached } from './limits'
import type { Turn } from './ports'
import { createSampler } from './sample'
import { createScheduler } from './schedule'

/** The one loop. Features join it as tools, notices and step checks, never as branches. */
export async function* runTurn(turn: Turn): AsyncGenerator<Event, Outcome> {
  const sample = createSampler(turn)
  for (let steps = 0; ; steps++) {
    for await (const fact of turn.takeInput()) yield turn.append(fact)
    const limit = limitReached(turn.limits, steps, turn.ledger)
    if (limit) return limit
    yield* fitContext(turn)

    const scheduler = createScheduler(turn)
    const reply = yield* sample(scheduler)
    if ('reason' in reply) return reply
    yield turn.append(reply)

    const results = yield* scheduler.run(reply)
    if (turn.signal.aborted) return { reason: 'interrupted', during: 'tools' }

    const outcome = yield* mayStop(turn, { reply, results, signal: turn.signal })
    if (outcome) return outcome
  }
}

function* fitContext(turn: Turn): Generator<Event> {
  const repair = fitImages(turn.conversation.messages)
  if (repair) yield* [turn.append(repair), warning(repair.reason)]
}

async function* mayStop(turn: Turn, step: Step): AsyncGenerator<Event, Outcome | undefined> {
  const verdict = (await firstVerdict(turn.checks, step)) ?? completion(step)
  if (!verdict || 'reason' in verdict) return verdict
  yield turn.append(verdict)
  return undefined
}
