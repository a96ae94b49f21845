/** Tasks as they are stored, and as they are shown. */
import type { Asked, BoardTask, NewTask, TaskState, Work } from '../../core/board'
import { UserError } from '../../core/errors'
import { oneLine } from '../../core/text'
import type { Sql, Value } from './ports'

/** What decides a task's next state. */
export interface Standing {
  id: string
  seq: number
  repo: string
  priority: number
  state: TaskState
  reason: string | null
  /** The failed or cancelled task that blocks it, however far up. */
  obstacle: string | null
  /** While it is ready or running. */
  job: string | null
  attempts: number
  failures: number
  worker: string | null
  asked: string | null
}

export const STANDING = 'id, seq, repo, priority, state, reason, obstacle, job, attempts, failures, worker, asked'

export const unknownTask = (id: string): UserError =>
  new UserError(`There is no task "${oneLine(id, 40)}" on the board.`)

export async function standingOf(sql: Sql, id: string): Promise<Standing> {
  const [task] = await sql.query<Standing>(`SELECT ${STANDING} FROM tasks WHERE id = ?`, id)
  if (!task) throw unknownTask(id)
  return task
}

export const askedOf = ({ asked }: Pick<Standing, 'asked'>): Asked | null => (asked ? JSON.parse(asked) : null)

/** The part of a task that never changes. */
export const requestOf = ({ prompt, origin, base, check, parent, delegation }: NewTask): string =>
  JSON.stringify({ prompt, origin, base, check: check ?? null, parent: parent ?? null, delegation })

interface Row extends Standing, Pick<BoardTask, 'branch' | 'created' | 'updated'> {
  request: string
  budget: number | null
  cost: number | null
  work: string | null
  diff?: string | null
}

/** Oldest first. */
export async function readTasks(sql: Sql, parts: 'whole' | 'brief', where: string, ...values: Value[]) {
  const rows = await sql.query<Row>(
    `SELECT ${STANDING}, request, budget, branch, work, created, updated, ${parts === 'whole' ? 'diff,' : ''}
       (SELECT SUM(cost) FROM claims WHERE task = tasks.id) AS cost FROM tasks WHERE ${where} ORDER BY seq`,
    ...values,
  )
  const edges = await sql.query<{ task: string; dependency: string }>(
    `SELECT task, dependency FROM edges WHERE task IN (SELECT id FROM tasks WHERE ${where}) ORDER BY position`,
    ...values,
  )
  const after = Map.groupBy(edges, ({ task }) => task)
  return rows.map((row): BoardTask => {
    const { id, repo, state, reason, priority, attempts, branch, worker, created, updated } = row
    const request: Pick<BoardTask, 'prompt' | 'origin' | 'base' | 'check' | 'parent'> = JSON.parse(row.request)
    const work: Work | null = row.work && { ...JSON.parse(row.work), diff: row.diff ? JSON.parse(row.diff) : '' }
    return {
      ...{ id, repo, state, reason, ...request, priority, attempts, branch, worker, work, created, updated },
      after: after.get(id)?.map(({ dependency }) => dependency) ?? [],
      budgetUsd: row.budget,
      costUsd: row.cost ?? 0,
      asked: askedOf(row),
    }
  })
}
