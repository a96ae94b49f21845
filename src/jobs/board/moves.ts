/** Every change of state passes here, so the queue and the events cannot disagree with the tasks. */
import { randomUUID } from 'node:crypto'
import type { TaskState } from '../../core/board'
import { clip } from '../../core/text'
import type { Job, Writing } from './ports'
import type { Standing } from './rows'
import { withRows } from './sql'

const LONGEST_REASON = 20_000

export interface Move {
  task: Standing
  state: TaskState
  reason: string | null
  obstacle?: string | null
}

/** The tasks are of one repository. */
export async function move(sql: Writing, moves: readonly Move[]): Promise<void> {
  const repo = moves[0]?.task.repo
  if (repo === undefined) return
  const over: string[] = []
  const queued: Job[] = []
  const rows = moves.map(({ task, state, reason, obstacle = null }) => {
    const keepsJob = state === 'running' || (state === 'ready' && task.state === 'ready')
    let job = keepsJob ? task.job : null
    if (task.job && !job) over.push(task.job)
    if (state === 'ready' && !job) {
      job = randomUUID()
      queued.push({ id: job, seq: task.seq, priority: task.priority })
    }
    return { task, state, reason: reason && clip(reason, LONGEST_REASON), obstacle, job }
  })
  if (over.length > 0) await sql.queue.remove(repo, over)
  if (queued.length > 0) await sql.queue.put(repo, queued)
  await withRows(
    sql,
    rows.map(({ task, state, reason, obstacle, job }) => [task.id, state, reason, obstacle, job, sql.now]),
    (marks) => `UPDATE tasks SET state = column2, reason = column3, obstacle = column4, job = column5, updated = column6
                FROM (VALUES ${marks}) AS moved WHERE id = column1`,
  )
  await withRows(
    sql,
    rows.map(({ task, state, reason }) => [task.id, repo, task.attempts, state, reason, task.worker, sql.now]),
    (marks) => `INSERT INTO events (task, repo, attempt, state, reason, worker, time) VALUES ${marks}`,
  )
}
