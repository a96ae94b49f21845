/** What is under way in each session: the passing news that its transcript will never hold. */
import { agentLabel } from '../../../../core/agent'
import { callLabel, callsOf } from '../../../../core/content'
import type { Event } from '../../../../core/event'
import { formatDuration, oneLine } from '../../../../core/text'
import type { Frame } from '../../../http/shapes'

export interface Progress {
  /** As the transcript names the call. It is unknown if the call was made before the page was opened. */
  subject?: string
  elapsedMs?: number
  tail?: string
}

export interface Live {
  /** The reply so far. It is undefined unless its start was seen, since half a reply would mislead. */
  text?: string | undefined
  doing?: string | undefined
  commands: Record<string, Progress>
  /** Warnings, and what a slash command said. */
  notes: string[]
}

export const QUIET: Live = { commands: {}, notes: [] }

function afterEvent(live: Live, event: Event): Live {
  const noting = (note: string) => ({ ...live, notes: [...live.notes, note] })
  switch (event.kind) {
    case 'turn_start':
      return QUIET
    case 'request':
      return { ...live, text: '', doing: undefined, commands: {} }
    case 'delta':
      if (event.type === 'call') return { ...live, doing: `Preparing ${event.name}` }
      if (event.type === 'thinking') return { ...live, doing: 'Thinking' }
      return { ...live, doing: undefined, text: live.text?.concat(event.text) }
    case 'assistant': {
      const commands = callsOf(event.parts).map(({ id, input }) => [id, { subject: oneLine(`${input.command}`, 160) }])
      return { notes: live.notes, commands: Object.fromEntries(commands) }
    }
    case 'progress': {
      const { callId, elapsedMs, tail } = event
      return { ...live, commands: { ...live.commands, [callId]: { ...live.commands[callId], elapsedMs, tail } } }
    }
    case 'tool_result':
      return { ...live, doing: undefined, commands: { ...live.commands, [event.callId]: {} } }
    case 'agent_event': {
      const call = event.event.kind === 'assistant' && callsOf(event.event.parts).at(-1)
      return call ? { ...live, doing: `${agentLabel(event.agent)}: ${callLabel(call)}` } : live
    }
    case 'waiting':
      return { ...live, doing: event.what }
    case 'compacting':
      return { ...live, doing: 'Summarising the conversation' }
    case 'retry': {
      const when = `Retry ${event.attempt} of ${event.maxRetries} in ${formatDuration(event.delayMs)}`
      return { ...live, text: undefined, doing: `${event.failure.message} ${when}` }
    }
    case 'warning':
      return noting(event.message)
    case 'job_end':
      return noting(event.summary)
    case 'turn_end': {
      const output = event.outcome.reason === 'completed' && event.outcome.output
      return { ...QUIET, notes: output ? [...live.notes, output] : live.notes }
    }
    default:
      return live
  }
}

/** Kept for all sessions, so that one can be opened in the middle of a reply. */
export function follow(lives: Map<string, Live>, frame: Frame): void {
  if (frame.type === 'hello' && !frame.isCaughtUp) lives.clear()
  if (frame.type === 'event') lives.set(frame.session, afterEvent(lives.get(frame.session) ?? QUIET, frame.event))
}
