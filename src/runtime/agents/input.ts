/** A child's input as plain words, for a loop that runs elsewhere. */
import { textOf } from '../../core/content'
import type { Fact } from '../../core/entry'
import type { Event } from '../../core/event'
import type { Turn } from '../../loop/ports'

export const wordsIn = (facts: readonly Fact[]): string[] =>
  facts.flatMap((fact) => (fact.kind === 'user' ? textOf(fact.content) : fact.kind === 'notice' ? fact.text : []))

export async function* input(turn: Turn): AsyncGenerator<Event, string[]> {
  const taken: Fact[] = []
  for await (const fact of turn.takeInput()) {
    const entry = turn.append(fact)
    taken.push(entry)
    yield entry
  }
  return wordsIn(taken)
}
