/** What came before a claim: its own work from before a question, or how the last attempt ended. */
import type { Claim, Work } from '../core/board'
import type { Worker } from './ports'

export interface Past {
  resumed: Work | undefined
  /** Work that was cut short through no fault of its own. */
  carried: Work | undefined
  /** Why the latest attempt that failed did so. */
  failure: string | undefined
  /** The session to go on with, or nothing. */
  files: Map<string, Uint8Array>
}

export async function pastOf({ board, reach }: Worker, { task, lease, failures }: Claim): Promise<Past> {
  const nothing: Past = { resumed: undefined, carried: undefined, failure: undefined, files: new Map() }
  const { work } = task
  const workedIn = Number(work?.branch.split('-').at(-1))
  if (work && workedIn === lease.attempt)
    return { ...nothing, resumed: work, files: await reach(board.transcript(task.id, lease.attempt)) }
  const hasFailed = failures.some(({ attempt }) => attempt === workedIn)
  return { ...nothing, carried: work && !hasFailed ? work : undefined, failure: failures.at(-1)?.reason }
}
