/** What people and agents do to tasks. */
import type { Asked, Lease, NewTask } from '../../core/board'
import { UserError } from '../../core/errors'
import { endClaim, heldTask } from './claims'
import { assess, descendantsOf, link, reassess } from './graph'
import { move } from './moves'
import type { Writing } from './ports'
import { askedOf, requestOf, type Standing, standingOf } from './rows'
import { storable, withIds, withRows } from './sql'

export async function refuseStale(sql: Writing, lease: Lease | undefined): Promise<void> {
  if (lease && !(await heldTask(sql, lease)))
    throw new UserError(`This attempt no longer holds task ${lease.task}, so nothing was changed.`)
}

export async function add(sql: Writing, repoName: string, tasks: readonly NewTask[]): Promise<void> {
  const repo = String(storable(repoName))
  const ids = tasks.map(({ id }) => id)
  const [taken] = await withIds<{ id: string }>(sql, ids, (marks) => `SELECT id FROM tasks WHERE id IN (${marks})`)
  if (taken) throw new UserError(`The board has a task ${taken.id} already.`)
  const [last] = await sql.query<{ seq: number | null }>('SELECT MAX(seq) AS seq FROM tasks')
  const added = tasks.map((wish, index) => {
    const task: Standing = {
      ...{ id: wish.id, seq: (last?.seq ?? 0) + index + 1, repo, priority: wish.priority ?? 0, state: 'blocked' },
      ...{ reason: null, obstacle: null, job: null, attempts: 0, failures: 0, worker: null, asked: null },
    }
    const row = [task.id, task.seq, repo, requestOf(wish), task.priority, wish.budgetUsd ?? null, task.state]
    return { task, on: wish.after ?? [], had: [], row: [...row, sql.now, sql.now] }
  })
  await withRows(
    sql,
    added.map(({ row }) => row),
    (marks) => `INSERT INTO tasks (id, seq, repo, request, priority, budget, state, created, updated) VALUES ${marks}`,
  )
  await link(sql, repo, added)
  await move(
    sql,
    await assess(
      sql,
      added.map(({ task }) => task),
    ),
  )
}

const refusal = ({ id, state }: Standing, what: string) => new UserError(`Task ${id} is ${state}, so ${what}.`)

export async function depend(sql: Writing, id: string, on: readonly string[]): Promise<void> {
  const task = await standingOf(sql, id)
  if (['done', 'failed', 'cancelled'].includes(task.state)) throw refusal(task, 'it cannot wait for another')
  const had = await sql.query<{ dependency: string }>('SELECT dependency FROM edges WHERE task = ?', id)
  await link(sql, task.repo, [{ task, on, had: had.map(({ dependency }) => dependency) }])
  await reassess(sql, [id, ...(await descendantsOf(sql, id))])
}

export async function cancel(sql: Writing, id: string): Promise<void> {
  const task = await standingOf(sql, id)
  if (task.state === 'cancelled') return
  if (task.state === 'done' || task.state === 'failed') throw refusal(task, 'there is nothing to cancel')
  await endClaim(sql, id, 'lost')
  await sql.query('UPDATE tasks SET asked = NULL WHERE id = ?', id)
  await move(sql, [{ task, state: 'cancelled', reason: null }])
  await reassess(sql, await descendantsOf(sql, id))
}

export async function retry(sql: Writing, id: string, budgetUsd: number | undefined): Promise<void> {
  const task = await standingOf(sql, id)
  if (task.state !== 'failed' && task.state !== 'cancelled')
    throw refusal(task, 'it cannot be retried: only a failed or cancelled task can')
  await sql.query('UPDATE tasks SET failures = 0, budget = COALESCE(?, budget) WHERE id = ?', budgetUsd ?? null, id)
  // Why it failed is kept for the next attempt to read.
  await move(sql, await assess(sql, [{ ...task, state: 'ready' }]))
  await reassess(sql, await descendantsOf(sql, id))
}

export async function answer(sql: Writing, id: string, question: string, given: NonNullable<Asked['answer']>) {
  const task = await standingOf(sql, id)
  const asked = askedOf(task)
  if (task.state !== 'waiting' || !asked) throw refusal(task, 'it has no question to answer')
  if (asked.id !== question) throw new UserError(`Task ${id} has asked another question since. Look at it again.`)
  await sql.query('UPDATE tasks SET asked = ? WHERE id = ?', JSON.stringify({ ...asked, answer: given }), id)
  await move(sql, [{ task, state: 'ready', reason: null }])
}
