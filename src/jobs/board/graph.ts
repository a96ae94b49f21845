/** Dependencies: their order, their cycles, and what they mean for a task that has yet to run. */
import { BOARD_LIMITS, type TaskState } from '../../core/board'
import { UserError } from '../../core/errors'
import { listOf } from '../../core/text'
import { refuseOver } from './limits'
import { type Move, move } from './moves'
import type { Sql, Writing } from './ports'
import { askedOf, STANDING, type Standing, unknownTask } from './rows'
import { withIds, withRows } from './sql'

const MOST_NAMED = 20

function cycleError(path: string[]): UserError {
  const half = MOST_NAMED / 2
  const shown =
    path.length > MOST_NAMED
      ? [...path.slice(0, half), `(${path.length - MOST_NAMED} more)`, ...path.slice(-half)]
      : path
  return new UserError(`These tasks would wait for one another in a cycle: ${shown.join(' → ')}.`)
}

/** Each task after those that it waits for. A chain may be longer than the call stack is deep. */
function inOrder(ids: Iterable<string>, dependenciesOf: (id: string) => string[]): Set<string> {
  const ordered = new Set<string>()
  const open = new Set<string>()
  const path = [{ id: '', left: [...ids].reverse() }]
  for (let here = path.at(-1); here; here = path.at(-1)) {
    const next = here.left.pop()
    if (next === undefined) {
      path.pop()
      open.delete(here.id)
      if (path.length > 0) ordered.add(here.id)
    } else if (open.has(next)) throw cycleError([...[...open].slice([...open].indexOf(next)), next])
    else if (!ordered.has(next)) {
      open.add(next)
      path.push({ id: next, left: dependenciesOf(next).toReversed() })
    }
  }
  return ordered
}

type Condition = Pick<Standing, 'id' | 'state' | 'obstacle'>

async function dependenciesOf(sql: Sql, ids: Iterable<string>) {
  const edges = await withIds<Condition & { task: string }>(
    sql,
    ids,
    (marks) => `SELECT task, id, state, obstacle FROM edges JOIN tasks ON id = dependency
                WHERE task IN (${marks}) ORDER BY position`,
  )
  return Map.groupBy(edges, ({ task }) => task)
}

/** All that wait for it, however far down. */
export async function descendantsOf(sql: Sql, id: string): Promise<string[]> {
  // OFFSET 0 keeps PostgreSQL to the index. With old statistics it would read every edge at each level.
  const step = sql.isPostgres
    ? 'SELECT next.task FROM below, LATERAL (SELECT task FROM edges WHERE dependency = below.id OFFSET 0) next'
    : 'SELECT task FROM below JOIN edges ON dependency = below.id'
  const rows = await sql.query<{ id: string }>(
    `WITH RECURSIVE below (id) AS (SELECT task FROM edges WHERE dependency = ? UNION ${step}) SELECT id FROM below`,
    id,
  )
  return rows.map((row) => row.id)
}

const isDeadEnd = (state: TaskState) => state === 'failed' || state === 'cancelled'

/** The state that its dependencies allow each of these, if it is ready or blocked. Throws if they make a cycle. */
export async function assess(sql: Sql, tasks: readonly Standing[]): Promise<Move[]> {
  const edges = await dependenciesOf(
    sql,
    tasks.map(({ id }) => id),
  )
  const byId = new Map(tasks.map((task) => [task.id, task]))
  const known = new Map<string, Condition>([...edges.values()].flat().map((each) => [each.id, each]))
  const obstacles = [...known.values()].flatMap(({ obstacle }) => obstacle ?? [])
  const select = (marks: string) => `SELECT id, state, obstacle FROM tasks WHERE id IN (${marks})`
  for (const each of await withIds<Condition>(sql, obstacles, select)) known.set(each.id, each)

  const moves: Move[] = []
  for (const id of inOrder(byId.keys(), (id) => edges.get(id)?.map((each) => each.id) ?? [])) {
    const task = byId.get(id)
    // One whose question was answered is in the middle of an attempt, which goes on.
    if (!task || !['ready', 'blocked'].includes(task.state) || askedOf(task)) continue
    const unmet = (edges.get(id) ?? [])
      .map((each) => known.get(each.id) ?? each)
      .filter(({ state }) => state !== 'done')
    const obstacle = unmet.map((each) => (isDeadEnd(each.state) ? each.id : each.obstacle)).find(Boolean) ?? null
    const state = unmet.length > 0 ? 'blocked' : 'ready'
    let reason = task.state === 'ready' ? task.reason : null
    if (obstacle)
      reason = `It depends on ${obstacle}, which ${known.get(obstacle)?.state === 'failed' ? 'failed' : 'was cancelled'}.`
    else if (unmet.length > 0)
      reason = `It waits for ${listOf(
        unmet.map((each) => each.id),
        5,
      )}.`
    known.set(id, { id, state, obstacle })
    moves.push({ task, state, reason, obstacle })
  }
  return moves
}

/** Brings these up to date with their dependencies. */
export async function reassess(sql: Writing, ids: Iterable<string>): Promise<void> {
  const tasks = await withIds<Standing>(sql, ids, (marks) => `SELECT ${STANDING} FROM tasks WHERE id IN (${marks})`)
  const moves = await assess(
    sql,
    tasks.sort((a, b) => a.seq - b.seq),
  )
  await move(
    sql,
    moves.filter(({ task, state, reason }) => task.state !== state || task.reason !== reason),
  )
}

/** Stores the edges. Whoever calls it goes on to assess the tasks, which is what finds a cycle. */
export async function link(sql: Sql, repo: string, wishes: { task: Standing; on: readonly string[]; had: string[] }[]) {
  const named = wishes.flatMap(({ on }) => on)
  const select = (marks: string) => `SELECT id, repo FROM tasks WHERE id IN (${marks})`
  const repos = new Map((await withIds<Standing>(sql, named, select)).map((each) => [each.id, each.repo]))
  for (const id of named) {
    if (!repos.has(id)) throw unknownTask(id)
    if (repos.get(id) !== repo) throw new UserError(`Task ${id} is on the board of another repository.`)
  }
  const rows = wishes.flatMap(({ task, on, had }) => {
    const added = [...new Set(on).difference(new Set(had))]
    refuseOver('dependencies of one task', had.length + added.length, BOARD_LIMITS.dependencies)
    return added.map((id, index) => [task.id, id, had.length + index, task.attempts])
  })
  await withRows(sql, rows, (marks) => `INSERT INTO edges (task, dependency, position, since) VALUES ${marks}`)
}
