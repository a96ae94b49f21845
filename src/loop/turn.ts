import type { AssistantMessage, Outcome } from '../core/entry'
import type { Event } from '../core/event'
import { completion, firstVerdict, type Step } from '../core/step'
import { createFitter } from './fit'
import { limitReached } from './limits'
import type { Turn } from './ports'
import { createSampler } from './sample'
import { createScheduler, type Scheduler } from './schedule'

/** The one loop. Features join it as tools, notices and step checks, never as branches. */
export async function* runTurn(turn: Turn): AsyncGenerator<Event, Outcome> {
  const fit = createFitter(turn)
  const sample = createSampler(turn, fit)
  const left = unfinishedReply(turn)
  const ending = left && (yield* act(turn, createScheduler(turn), left))
  if (ending) return ending

  for (;;) {
    for await (const fact of turn.takeInput()) yield turn.append(fact)
    const obstacle = limitReached(turn.limits, turn.steps(), turn.ledger) ?? (yield* fit.ahead(sample.route()))
    if (obstacle) return obstacle

    const scheduler = createScheduler(turn)
    const reply = yield* sample.next(scheduler)
    if ('reason' in reply) return reply
    yield turn.append(reply)

    const outcome = yield* act(turn, scheduler, reply)
    if (outcome) return outcome
  }
}

/** The last reply, with only the calls that its turn left open. */
function unfinishedReply({ conversation: { open, messages } }: Turn): AssistantMessage | undefined {
  const reply = open.length > 0 ? messages.findLast((message) => message.kind === 'assistant') : undefined
  return reply && { ...reply, parts: open.map(({ call }) => call) }
}

async function* act(
  turn: Turn,
  scheduler: Scheduler,
  reply: AssistantMessage,
): AsyncGenerator<Event, Outcome | undefined> {
  const results = yield* scheduler.run(reply)
  if (turn.signal.aborted) return { reason: 'interrupted', during: 'tools' }
  return 'reason' in results ? results : yield* mayStop(turn, { reply, results, signal: turn.signal })
}

async function* mayStop(turn: Turn, step: Step): AsyncGenerator<Event, Outcome | undefined> {
  const verdict = (await firstVerdict(turn.checks, step)) ?? completion(step)
  if (!verdict || 'reason' in verdict) return verdict
  yield turn.append({ ...verdict, prolongsTurn: true })
  return undefined
}
