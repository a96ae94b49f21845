/** What became of the mail that a dead gateway had handed to a session. The session's log says. */
import type { Entry } from '../core/entry'
import type { Mail } from './inbox'

export interface Traces {
  /** The ids of the mail that reached the log. */
  logged: Set<string>
  /** From the first of them on, oldest first. */
  entries: Entry[]
  /** The turn that took the last of them has not ended, or was cut off. */
  isUnfinished: boolean
}

/** `history` is newest first. */
export function tracesOf(handed: readonly Mail[], history: Iterable<Entry>): Traces {
  const logged = new Set<string>()
  const read: Entry[] = []
  let reach = 0
  for (const entry of handed.length > 0 ? history : []) {
    read.push(entry)
    const mail = handed.find(({ id }) => id === entry.id || (entry.kind === 'user' && id === entry.uuid))
    if (!mail) continue
    logged.add(mail.id)
    reach = read.length
    // Mail is logged in order.
    if (mail === handed[0]) break
  }
  const entries = read.slice(0, reach).reverse()
  const last = entries.findLast(({ kind }) => kind === 'user' || kind === 'turn_end')
  return {
    logged,
    entries,
    isUnfinished: entries.length > 0 && (last?.kind !== 'turn_end' || last.outcome.reason === 'interrupted'),
  }
}
