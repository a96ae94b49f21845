/** Takes up the mail that a dead gateway had handed to a session. The session's log says what became of it. */
import { type Entry, type Notice, notice } from '../core/entry'
import type { Conversation } from './conversations'
import type { Mail } from './inbox'
import type { Gateway } from './ports'
import { refuseMail } from './replies'

/** A turn that kills the gateway each time must not do so for ever. */
const MOST_RESUMES = 10

const CARRY_ON = 'Carry on with what was asked, and do not repeat what is done already.'
const CUT_OFF = `The gateway was restarted during this turn. ${CARRY_ON}`
const BACKGROUND_LOST = `The gateway was restarted while you waited for work in the background. That work has ended, perhaps unfinished, so check how far it got. ${CARRY_ON}`
const MAY_HAVE_RUN = 'The gateway stopped around that command. If it did not run, send it again.'

interface Traces {
  /** The ids of the mail that reached the log. */
  logged: Set<string>
  /** From the first of them on, oldest first. */
  entries: Entry[]
}

interface Recovery {
  /** The mail that the session has seen, and that is still open. */
  taken: Mail[]
  /** Starts a turn, if there is more to do for it. */
  resumption?: Notice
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
  return { logged, entries: read.slice(0, reach).reverse() }
}

/** What the model is to be told. Undefined if its work was over. */
function whyResume(taken: Mail[], entries: Entry[]): string | undefined {
  if (taken.length === 0) return undefined
  const last = entries.findLast(({ kind }) => kind === 'user' || kind === 'turn_end')
  if (last?.kind !== 'turn_end' || last.outcome.reason === 'interrupted') return CUT_OFF
  const wasWaiting = last.outcome.reason === 'completed' && taken.some(({ awaitsBackground }) => awaitsBackground)
  return wasWaiting ? BACKGROUND_LOST : undefined
}

/** `replay` gets what was logged for the mail, since its replies may not have been posted. */
export function recover(
  gateway: Gateway,
  conversation: Conversation,
  history: Iterable<Entry>,
  replay: (entry: Entry) => void,
): Recovery {
  const { session } = conversation
  const left = gateway.inbox.openIn(session).filter(({ state }) => state === 'handed')
  const { logged, entries } = tracesOf(left, history)
  for (const entry of entries) replay(entry)
  // A command leaves no prompt in the log, so it may have run.
  const commands = left.filter(
    ({ id, origin, text }) => !logged.has(id) && origin === 'owner' && /^\/[\w:-]+(\s|$)/.test(text),
  )
  refuseMail(gateway, conversation, commands, MAY_HAVE_RUN)

  const taken = left.filter(({ id }) => logged.has(id))
  const why = whyResume(taken, entries)
  if (!why) return { taken }
  if (taken.some(({ resumes }) => resumes >= MOST_RESUMES)) {
    const message = `The gateway stopped ${MOST_RESUMES} times at the same point of a turn, which is not tried again.`
    refuseMail(gateway, conversation, taken, message)
    gateway.alert(`Session ${session}: ${message}`)
    return { taken: [] }
  }
  gateway.inbox.noteResume(session, true)
  return { taken, resumption: notice('restart', why) }
}
