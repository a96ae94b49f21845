/** Follows whether the session is at work, and tells a host that has asked for `session_state_changed`. */
import type { JsonObject } from '../../core/content'
import { isOn } from '../../core/env'
import type { Ask } from '../../core/permission'
import type { Session } from '../../runtime'
import type { Inbox } from './inbox'

export interface Activity {
  /** For the start of each turn. */
  begin(session: Session, inbox: Inbox): void
  isBusy(): boolean
  /** Resolves when nothing runs, is queued, or will wake the agent. */
  done(): Promise<void>
  watching(ask: Ask): Ask
}

export function openActivity(send: (frame: JsonObject) => void): Activity {
  const isForAll = isOn(process.env, 'CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS')
  const isWanted = isForAll || isOn(process.env, 'CLAUDE_CODE_SDK_READS_SESSION_STATE')
  let [told, questions, turns] = ['idle', 0, 0]
  let working: Promise<void> | undefined
  let isBusy = false

  function tell(): void {
    const state = !working ? 'idle' : questions > 0 ? 'requires_action' : 'running'
    if (isWanted && state !== told)
      send({ type: 'system', subtype: 'session_state_changed', state, ...(!isForAll && { sdk_host_only: true }) })
    told = state
  }

  /** Held messages go in whenever no turn runs, although tasks may go on in the background. */
  async function drain(session: Session, inbox: Inbox): Promise<void> {
    for (let seen = -1; seen !== turns || (await inbox.release()) || seen !== turns; ) {
      seen = turns
      await session.idle()
    }
    isBusy = false
  }

  let draining: Promise<void> = Promise.resolve()
  async function work(session: Session): Promise<void> {
    for (let seen = -1; seen !== turns; ) {
      seen = turns
      await draining
      await session.settled()
    }
    working = undefined
    tell()
  }

  return {
    begin(session, inbox) {
      turns++
      // A turn announces itself before the driver counts as busy.
      if (!isBusy) draining = Promise.resolve().then(() => drain(session, inbox))
      isBusy = true
      working ??= work(session)
      tell()
    },
    isBusy: () => isBusy,
    done: async () => working,
    watching: (ask) => async (question, signal) => {
      questions++
      tell()
      try {
        return await ask(question, signal)
      } finally {
        questions--
        tell()
      }
    },
  }
}
