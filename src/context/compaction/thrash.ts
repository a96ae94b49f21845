/** Notices a model that answers each compaction by reading the same things again. */
import { callLabel, markedText } from '../../core/content'
import type { Conversation } from '../../core/conversation'
import { callsIn, itemsOf } from '../items'
import { tokensOf, total } from '../tokens'

export const IDLE_CYCLES = 3

/** Call it ahead of each compaction of one turn. It is true after three in a row that changed and learned next to nothing. */
export function thrashWatch(): (conversation: Conversation) => boolean {
  const known = new Set<string>()
  /** The calls that were there at the last compaction. */
  let counted = new Set<string>()
  let [idleCycles, lastRevision] = [0, -1]
  return ({ messages, pinned, revision }) => {
    const answered = itemsOf(messages, pinned).flatMap((each) =>
      callsIn(each).flatMap((call, at) => (each.results[at] ? [{ call, result: each.results[at] }] : [])),
    )
    const fresh = answered
      .filter(({ call }) => !counted.has(call.id))
      .map(({ call, result }) => ({
        // By its start alone, since the note in a shortened one differs each time.
        key: JSON.stringify([callLabel(call), call.input.offset, markedText(result.content).slice(0, 200)]),
        tokens: tokensOf(result),
      }))
    counted = new Set(answered.map(({ call }) => call.id))
    const news = total(fresh, ({ key, tokens }) => (known.has(key) ? 0 : tokens))
    const isIdle = revision === lastRevision && news < total(fresh, ({ tokens }) => tokens) / 4
    for (const { key } of fresh) known.add(key)
    idleCycles = isIdle ? idleCycles + 1 : 0
    lastRevision = revision
    return idleCycles >= IDLE_CYCLES
  }
}
