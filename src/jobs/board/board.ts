/** The board, over either database. */
import { BOARD_LIMITS, type Board, TASK_STATES, type TaskEvent, type TaskState } from '../../core/board'
import { UserError } from '../../core/errors'
import { listOf } from '../../core/text'
import { claim, heartbeat, reap, settle } from './claims'
import { checkBudget, checkTasks, refuseOver } from './limits'
import { add, answer, cancel, depend, refuseStale, retry } from './planning'
import type { Backend, Sql, Value } from './ports'
import { readTasks } from './rows'
import { marks } from './sql'
import { checkPieces, readTranscript } from './transcripts'

const MOST_EVENTS = 1000

/** A condition from the tests that have a value, followed by those values. */
function allOf(tests: Record<string, Value | undefined>): [string, ...Value[]] {
  const given = Object.entries(tests).flatMap(([test, value]) => (value === undefined ? [] : [{ test, value }]))
  return [given.map(({ test }) => test).join(' AND ') || 'TRUE', ...given.map(({ value }) => value)]
}

async function find(sql: Sql, start: string) {
  if (!/^[0-9a-f]{1,8}$/.test(start)) return undefined
  const range = [start.padEnd(8, '0'), start.padEnd(8, 'f')]
  const rows = await sql.query<{ id: string }>('SELECT id FROM tasks WHERE id BETWEEN ? AND ? ORDER BY id', ...range)
  const ids = rows.map(({ id }) => id)
  if (ids.length > 1) throw new UserError(`Several tasks begin with ${start}: ${listOf(ids, 5)}.`)
  return ids[0] ? (await readTasks(sql, 'whole', 'id = ?', ids[0]))[0] : undefined
}

export function boardOver({ isShared, read, write, prepare, supervise, close }: Backend): Board {
  /** Idle workers ask often, and should hold up no writer. */
  const hasAny = async (repo: string, state: TaskState) =>
    (await read((sql) => sql.query('SELECT 1 FROM tasks WHERE repo = ? AND state = ? LIMIT 1', repo, state))).length > 0

  return {
    isShared,
    async add(repo, tasks, within) {
      checkTasks(tasks)
      await prepare(repo)
      await write(async (sql) => {
        await refuseStale(sql, within)
        await add(sql, repo, tasks)
        if (within)
          await depend(
            sql,
            within.task,
            tasks.map(({ id }) => id),
          )
      })
    },
    async depend(id, on, within) {
      refuseOver('dependencies of one task', on.length, BOARD_LIMITS.dependencies)
      await write((sql) => refuseStale(sql, within).then(() => depend(sql, id, on)))
    },
    get: (id) => read((sql) => find(sql, id)),
    async list({ repo, states = TASK_STATES } = {}) {
      if (states.length === 0) return []
      const [where, ...values] = allOf({ 'repo = ?': repo })
      return read((sql) => readTasks(sql, 'brief', `${where} AND state IN (${marks(states)})`, ...values, ...states))
    },
    async counts(repo) {
      const statement = 'SELECT state, COUNT(*) AS tasks FROM tasks WHERE repo = ? GROUP BY state'
      const rows = await read((sql) => sql.query<{ state: TaskState; tasks: number }>(statement, repo))
      const counts = { blocked: 0, ready: 0, running: 0, waiting: 0, done: 0, failed: 0, cancelled: 0 }
      for (const { state, tasks } of rows) counts[state] = tasks
      return counts
    },
    events({ after, repo, task }) {
      const [where, ...values] = allOf({ 'seq > ?': after, 'repo = ?': repo, 'task = ?': task })
      const statement = `SELECT * FROM events WHERE ${where} ORDER BY seq LIMIT ${MOST_EVENTS}`
      return read((sql) => sql.query<TaskEvent>(statement, ...values))
    },
    cancel: (id) => write((sql) => cancel(sql, id)),
    async retry(id, { budgetUsd } = {}) {
      checkBudget(budgetUsd)
      await write((sql) => retry(sql, id, budgetUsd))
    },
    answer: (id, asked, given) => write((sql) => answer(sql, id, asked, given)),
    claim: async (repo, worker, leaseSeconds) =>
      (await hasAny(repo, 'ready')) ? write((sql) => claim(sql, repo, worker, leaseSeconds)) : undefined,
    async reap(repo) {
      if (!(await hasAny(repo, 'running'))) return
      await supervise(repo)
      await write((sql) => reap(sql, repo))
    },
    async heartbeat(lease, progress) {
      checkPieces(progress.pieces ?? [])
      return write((sql) => heartbeat(sql, lease, progress))
    },
    settle: (lease, ending) => write((sql) => settle(sql, lease, ending)),
    transcript: (id, attempt) => read((sql) => readTranscript(sql, id, attempt)),
    close,
  }
}
