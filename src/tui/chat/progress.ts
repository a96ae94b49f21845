/** What the session is busy with, and what it has done so far, as its events tell. */

import type { Event } from '../../core/event'
import { diffsIn } from '../../core/view'
import { waitingBar } from '../../core/waiting'
import { diffStat } from '../text/diff'
import type { Work } from './activity'
import type { Tally } from './status-line'

const LABELS: Partial<Record<Event['kind'], string>> = {
  request: 'Waiting for the model',
  retry: 'Waiting to retry',
  compacting: 'Compacting',
  assistant: 'Working',
}

export interface Progress {
  work: Work | undefined
  tally: Tally
  take(event: Event): void
}

export function trackProgress(): Progress {
  const tally = { startedAt: Date.now(), apiMs: 0, added: 0, removed: 0 }
  /** What the running hooks say of themselves. */
  const statuses = new Map<string, string>()
  let usual = ''
  let askedAt = 0
  const progress: Progress = {
    work: undefined,
    tally,
    take(event) {
      if (event.kind === 'turn_start')
        progress.work = { label: 'Working', startedAt: Date.now(), command: event.command }
      else if (event.kind === 'turn_end') progress.work = undefined
      else if (event.kind === 'request') askedAt = Date.now()
      else if (event.kind === 'assistant') tally.apiMs += Date.now() - askedAt
      const deed = event.kind === 'agent_event' ? event.event : event
      if (deed.kind === 'tool_result') {
        const { added, removed } = diffStat(diffsIn(deed.view).flatMap(({ hunks }) => hunks))
        tally.added += added
        tally.removed += removed
      }
      const label = event.kind === 'waiting' ? waitingBar(event) : LABELS[event.kind]
      if (event.kind === 'hook_start' && event.status) statuses.set(event.hook.id, event.status)
      if (event.kind === 'hook_end') statuses.delete(event.hook.id)
      usual = label ?? (event.kind === 'turn_start' ? 'Working' : usual)
      if (progress.work) progress.work.label = [...statuses.values()].at(-1) ?? usual
    },
  }
  return progress
}
