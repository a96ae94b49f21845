/** Tells a task's failure, which counts against it, from the worker's own, which must not burn through the queue. */
import type { Board, BoardTask } from '../core/board'
import type { Outcome } from '../core/entry'
import { messageOf, UserError } from '../core/errors'
import type { Verdict } from './ports'

const DISK = /ENOSPC|EDQUOT|EROFS|EMFILE|No space left|quota exceeded|Read-only file system|disk is full/i

/** Any worker would meet it, on any try. */
export class TaskError extends UserError {}

/** It may pass by itself. */
export class Outage extends UserError {}

/** A shared board's disk is not the worker's, and that board is waited for. */
export const isOwnDiskFault = ({ isShared }: Board, error: unknown): boolean => !isShared && DISK.test(messageOf(error))

export const failed = (reason: string, mayRetry = true): Verdict =>
  DISK.test(reason) ? { as: 'released', reason, trouble: 'lasting' } : { as: 'failed', reason, mayRetry }

/** An error is the worker's unless it is known to be the task's. */
export function verdictOnError(error: unknown): Verdict {
  const reason = messageOf(error)
  if (error instanceof TaskError) return failed(reason, false)
  return { as: 'released', reason, trouble: error instanceof Outage ? 'passing' : 'lasting' }
}

/** For a turn that did not complete. */
export function verdictOnOutcome(outcome: Outcome, task: BoardTask): Verdict {
  const reason = 'message' in outcome ? outcome.message : 'The agent was interrupted.'
  if (outcome.reason === 'budget') return { as: 'failed', reason, mayRetry: false }
  if (outcome.reason === 'internal_error') return failed(reason)
  if (outcome.reason !== 'model_error') return { as: 'failed', reason, mayRetry: true }
  const { failure, status } = outcome
  if (['network', 'overloaded', 'rate_limit'].includes(failure)) return { as: 'released', reason, trouble: 'passing' }
  const isSetUp = failure === 'auth' || failure === 'quota' || status === 404
  // A model that the task chose is the task's.
  return isSetUp && !task.delegation?.model
    ? { as: 'released', reason, trouble: 'lasting' }
    : { as: 'failed', reason, mayRetry: true }
}
