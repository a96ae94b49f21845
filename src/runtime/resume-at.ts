/** `--resume-session-at`: takes the conversation back to a frame that an earlier run printed. No file is touched. */
import type { Entry } from '../core/entry'
import { UserError } from '../core/errors'
import { isFrameOf } from '../core/shapes'
import type { Log } from '../session/log'
import type { SessionChoice } from './options'

/** What still belongs to the step ahead of it. A call must keep its result, and a last reply its turn's end. */
const TRAILING: Entry['kind'][] = [
  'tool_start',
  'tool_result',
  'changes',
  'child_checks',
  'usage',
  'verify',
  'turn_end',
]

export function resumeAt(log: Log, uuid: string, { isEphemeral }: SessionChoice): void {
  if (isEphemeral) throw new UserError('--resume-session-at needs a log, so leave out --no-session-persistence.')
  let end: Entry | undefined
  let dropsAny = false
  for (const entry of log.history()) {
    end ??= entry
    if (entry.kind === 'assistant' ? isFrameOf(uuid, entry.id) : uuid === entry.id) {
      if (dropsAny) log.rewind(end)
      return
    }
    if (TRAILING.includes(entry.kind)) continue
    end = undefined
    dropsAny = true
  }
  throw new UserError(
    `The conversation has no message ${uuid}. Give --resume-session-at the uuid of one of its assistant or user frames.`,
    'session',
  )
}
