/** What a token below admin is shown of a session. Like a guest in a chat, it gets no causes, no warnings and no keys. */

import type { Entry, Outcome } from '../../core/entry'
import type { Event } from '../../core/event'
import type { Mask } from '../../core/mask'
import type { Mail } from '../inbox'
import type { Gateway } from '../ports'
import { STOPPED } from '../replies'
import { secretsMask } from '../secrets'
import type { Message } from './shapes'
import { messageView } from './views'

/** A list of what is shown, so that a new kind of event is the owner's until someone decides otherwise. */
const SHOWN: ReadonlySet<Event['kind']> = new Set([
  'turn_start',
  'request',
  'user',
  'assistant',
  'tool_start',
  'progress',
  'tool_result',
  'changes',
  'job_start',
  'job_end',
  'compacting',
  'turn_end',
])

const withoutCause = (outcome: Outcome): Outcome => ('message' in outcome ? { ...outcome, message: STOPPED } : outcome)

const withoutCauseIn = <Each extends Event | Entry>(event: Each): Each =>
  event.kind === 'turn_end' ? { ...event, outcome: withoutCause(event.outcome) } : event

export const discreetMessage = ({ result, ...mail }: Mail): Message =>
  messageView({ ...mail, result: result && { ...result, outcome: withoutCause(result.outcome) } })

/** For a transcript, whose own mask knows the models' keys and not the gateway's. */
export function discreetEntries(gateway: Gateway): (entry: Entry) => Entry {
  const mask = secretsMask(gateway)
  return (entry) => mask.value(withoutCauseIn(entry))
}

/** It must be given each event of a session in order. Undefined is for one that is left out. */
export function discreetEvents({ pool }: Gateway): (session: string, event: Event) => Event | undefined {
  /** By session, the end of the reply so far, if that may be the start of a key. */
  const held = new Map<string, string>()

  function release(session: string, mask: Mask, more: string): string {
    const text = mask.value((held.get(session) ?? '') + more)
    const safe = mask.unfinished(text)
    held.set(session, text.slice(safe.length))
    return safe
  }

  return (session, event) => {
    if (['request', 'assistant', 'turn_end'].includes(event.kind)) held.delete(session)
    const mask = pool.maskOf(session)
    if (!mask) return undefined
    if (event.kind === 'delta')
      return { ...event, text: event.type === 'text' ? release(session, mask, event.text) : '' }
    return SHOWN.has(event.kind) ? mask.value(withoutCauseIn(event)) : undefined
  }
}
