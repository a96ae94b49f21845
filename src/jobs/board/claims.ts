/** What workers do to tasks. A claim is open until it has an ending, and only an open one may write. */
import { randomUUID } from 'node:crypto'
import { type Board, type Claim, type Ending, type Lease, MOST_FAILURES } from '../../core/board'
import { assess, descendantsOf, reassess } from './graph'
import { move } from './moves'
import type { Sql, Writing } from './ports'
import { askedOf, readTasks, STANDING, type Standing, standingOf } from './rows'
import { storePieces } from './transcripts'

const THIS_CLAIM = 'token = ? AND task = ? AND attempt = ?'
const keyOf = ({ token, task, attempt }: Lease) => [token, task, attempt]

export async function heldTask(sql: Sql, lease: Lease): Promise<Standing | undefined> {
  const [task] = await sql.query<Standing>(
    `SELECT ${STANDING} FROM tasks WHERE id = (SELECT task FROM claims WHERE ${THIS_CLAIM} AND ending IS NULL)`,
    ...keyOf(lease),
  )
  return task
}

export async function endClaim(sql: Sql, task: string, ending: Ending['as'] | 'lost', failure?: string): Promise<void> {
  const values = [ending, failure ?? null, task]
  await sql.query('UPDATE claims SET ending = ?, failure = ? WHERE task = ? AND ending IS NULL', ...values)
}

export async function claim(sql: Writing, repo: string, worker: string, seconds: number): Promise<Claim | undefined> {
  const job = await sql.queue.take(repo, seconds)
  if (!job) return undefined
  const [held] = await sql.query<Standing>(
    `UPDATE tasks SET worker = ?, attempts = attempts + CASE WHEN asked IS NULL THEN 1 ELSE 0 END
     WHERE job = ? RETURNING ${STANDING}`,
    worker,
    job,
  )
  if (!held) return undefined
  const lease = { task: held.id, attempt: held.attempts, token: randomUUID() }
  await sql.query('INSERT INTO claims (token, task, attempt, worker) VALUES (?, ?, ?, ?)', ...keyOf(lease), worker)
  await move(sql, [{ task: held, state: 'running', reason: held.reason }])
  const [task] = await readTasks(sql, 'whole', 'id = ?', held.id)
  if (!task) return undefined
  // An attempt that goes on after an answer has only the dependencies that it began with.
  const begunWith = 'id IN (SELECT dependency FROM edges WHERE task = ? AND since < ?)'
  const dependencies = task.after.length > 0 ? await readTasks(sql, 'whole', begunWith, task.id, task.attempts) : []
  dependencies.sort((a, b) => task.after.indexOf(a.id) - task.after.indexOf(b.id))
  const failed = 'SELECT attempt, failure AS reason FROM claims WHERE task = ? AND failure IS NOT NULL ORDER BY attempt'
  const failures = task.attempts > 1 ? await sql.query<Claim['failures'][number]>(failed, task.id) : []
  return { lease, task, dependencies, failures }
}

/** Ready for another attempt, or blocked if it has gained a dependency. */
async function requeue(sql: Writing, task: Standing, reason: string): Promise<void> {
  const moves = await assess(sql, [{ ...task, state: 'ready', reason, asked: null }])
  await move(
    sql,
    moves.map((each) => ({ ...each, task })),
  )
  if (moves[0]?.obstacle) await reassess(sql, await descendantsOf(sql, task.id))
}

async function fail(sql: Writing, task: Standing, reason: string, mayRetry: boolean): Promise<void> {
  await sql.query('UPDATE tasks SET failures = failures + 1, asked = NULL WHERE id = ?', task.id)
  if (mayRetry && task.failures + 1 < MOST_FAILURES) return requeue(sql, task, reason)
  await move(sql, [{ task, state: 'failed', reason }])
  await reassess(sql, await descendantsOf(sql, task.id))
}

async function finish(sql: Writing, task: Standing): Promise<void> {
  const gained = await sql.query('SELECT 1 FROM edges WHERE task = ? AND since >= ? LIMIT 1', task.id, task.attempts)
  if (gained.length > 0) return requeue(sql, task, 'It gained dependencies during its last attempt.')
  await move(sql, [{ task, state: 'done', reason: null }])
  const next = await sql.query<{ task: string }>('SELECT task FROM edges WHERE dependency = ?', task.id)
  await reassess(
    sql,
    next.map((edge) => edge.task),
  )
}

async function lapse(sql: Writing, task: Standing): Promise<void> {
  const reason = `The lease of worker ${task.worker} ran out.`
  await endClaim(sql, task.id, 'lost', reason)
  await fail(sql, task, reason, true)
}

export async function reap(sql: Writing, repo: string): Promise<void> {
  const running = await sql.query<{ id: string; job: string }>(
    "SELECT id, job FROM tasks WHERE repo = ? AND state = 'running' ORDER BY seq",
    repo,
  )
  const lapsed = new Set(
    await sql.queue.lapsed(
      repo,
      running.map(({ job }) => job),
    ),
  )
  for (const { id, job } of running) if (lapsed.has(job)) await lapse(sql, await standingOf(sql, id))
}

export async function heartbeat(sql: Writing, lease: Lease, progress: Parameters<Board['heartbeat']>[1]) {
  const { costUsd, branch, pieces = [] } = progress
  if (Number.isFinite(costUsd) && costUsd > 0)
    await sql.query(`UPDATE claims SET cost = ? WHERE ${THIS_CLAIM} AND cost < ?`, costUsd, ...keyOf(lease), costUsd)
  const task = await heldTask(sql, lease)
  if (!task?.job) return false
  if (!(await sql.queue.renew(task.repo, task.job))) {
    await lapse(sql, task)
    return false
  }
  if (branch !== undefined) await sql.query('UPDATE tasks SET branch = ? WHERE id = ?', branch, task.id)
  await storePieces(sql, lease, pieces)
  return true
}

export async function settle(sql: Writing, lease: Lease, ending: Ending): Promise<boolean> {
  const task = await heldTask(sql, lease)
  if (!task)
    return (
      (await sql.query(`SELECT 1 FROM claims WHERE ${THIS_CLAIM} AND ending = ?`, ...keyOf(lease), ending.as)).length >
      0
    )
  await endClaim(sql, task.id, ending.as, ending.as === 'failed' ? ending.reason : undefined)
  if (ending.work) {
    const { diff, ...rest } = ending.work
    const values = [JSON.stringify(rest), JSON.stringify(diff), rest.branch, task.id]
    await sql.query('UPDATE tasks SET work = ?, diff = ?, branch = ? WHERE id = ?', ...values)
  }
  const asked =
    ending.as === 'waiting' ? JSON.stringify({ id: randomUUID(), question: ending.question, answer: null }) : null
  if (asked || askedOf(task)) await sql.query('UPDATE tasks SET asked = ? WHERE id = ?', asked, task.id)
  if (ending.as === 'waiting') await move(sql, [{ task, state: 'waiting', reason: null }])
  else if (ending.as === 'done') await finish(sql, task)
  else if (ending.as === 'failed') await fail(sql, task, ending.reason, ending.mayRetry)
  else await requeue(sql, task, ending.reason)
  return true
}
