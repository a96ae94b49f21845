import { dateNotice, planModeNotice } from '../context/notices'
import type { Conversation } from '../core/conversation'
import type { Fact, Notice } from '../core/entry'
import type { Gate } from './gate'

/** What is logged ahead of a step: the facts that a run opens with, and any notice that is news. */
export function briefing(
  conversation: Conversation,
  opening: Fact[],
  surroundings: Notice[],
  gate: Gate,
): () => Iterable<Fact> {
  const isNews = ({ topic, text }: Notice) => conversation.notices.get(topic) !== text
  return function* brief() {
    // Each is dropped only once it has been taken, in case the log cannot be written this time.
    for (let fact = opening[0]; fact; fact = opening[0]) {
      yield fact
      opening.shift()
    }
    const isPlanning = gate.mode() === 'plan'
    const mode =
      isPlanning || conversation.notices.has('mode') ? [planModeNotice(isPlanning, gate.policy().planFile)] : []
    yield* [dateNotice(new Date()), ...surroundings, ...mode].filter(isNews)
  }
}
