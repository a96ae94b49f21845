/** The task list's rows, and the order between them. */
import type { JsonObject } from '../../core/content'
import { UserError } from '../../core/errors'
import type { Address, Member } from './members'
import type { Store } from './store'

const MAX_TASKS = 10_000

export interface Wording {
  subject: string
  description: string
  activeForm?: string | undefined
  metadata?: JsonObject | undefined
}

export interface Task extends Wording {
  id: number
  status: 'pending' | 'in_progress' | 'completed'
  owner: Address | null
  /** Whoever worded it last. */
  author: Member
  /** Those who tried to claim it while it was blocked. */
  waiting: Address[]
}

type Row = Pick<Task, 'id' | 'status' | 'owner'> & { body: string }

const taskOf = ({ body, ...row }: Row): Task => ({ ...JSON.parse(body), ...row })
const idsOf = (rows: { id: number }[]) => rows.map(({ id }) => id)

export const allTasks = (store: Store): Task[] => store.query<Row>('SELECT * FROM tasks ORDER BY id').map(taskOf)

export function findTask(store: Store, id: string | number): Task {
  const digits = /^#?(\d{1,15})$/.exec(String(id).trim())?.[1]
  const [row] = digits ? store.query<Row>('SELECT * FROM tasks WHERE id = ?', Number(digits)) : []
  if (!row) throw new UserError(`There is no task ${JSON.stringify(id)}. TaskList shows what there is.`)
  return taskOf(row)
}

/** Never used twice, so that an id in an old message cannot come to mean another task. */
export function nextId(store: Store): number {
  if (store.query('SELECT 1 FROM tasks LIMIT 1 OFFSET ?', MAX_TASKS - 1).length > 0)
    throw new UserError(`The list holds ${MAX_TASKS} tasks, which is its limit. Delete some that are completed.`)
  const sql = "INSERT INTO counters VALUES ('task', 1) ON CONFLICT DO UPDATE SET value = value + 1 RETURNING value"
  return Number(store.query<{ value: number }>(sql)[0]?.value)
}

export function saveTask(store: Store, { id, status, owner, ...body }: Task): void {
  store.query('INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?)', id, status, owner, JSON.stringify(body))
}

export function deleteTask(store: Store, id: number): void {
  store.query('DELETE FROM tasks WHERE id = ?', id)
  store.query('DELETE FROM blocks WHERE ? IN (blocker, blocked)', id)
}

/** The unfinished tasks that it waits for. */
export const blockersOf = (store: Store, id: number): number[] =>
  idsOf(
    store.query(
      "SELECT id FROM blocks JOIN tasks ON id = blocker WHERE blocked = ? AND status != 'completed' ORDER BY id",
      id,
    ),
  )

export const dependentsOf = (store: Store, id: number): number[] =>
  idsOf(store.query('SELECT blocked AS id FROM blocks WHERE blocker = ? ORDER BY id', id))

export const numbered = (ids: readonly number[], between = ', '): string => ids.map((id) => `#${id}`).join(between)

export function addBlock(store: Store, blocker: number, blocked: number): void {
  /** For each task that follows `blocked`, the shortest way there. A map's iterator sees what is added to it. */
  const ways = new Map([[blocked, [blocked]]])
  for (const [id, way] of ways) {
    if (id === blocker)
      throw new UserError(
        `That would make a cycle, in which each task blocks the next: ${numbered([...way, blocked], ' → ')}. Nothing was changed.`,
      )
    for (const next of dependentsOf(store, id)) if (!ways.has(next)) ways.set(next, [...way, next])
  }
  store.query('INSERT OR IGNORE INTO blocks VALUES (?, ?)', blocker, blocked)
}

/** Gives back the unfinished tasks of those owners, and returns their ids. */
export function release(store: Store, isGone: (owner: Address) => boolean): number[] {
  const held = store.query<{ id: number; owner: Address }>(
    "SELECT id, owner FROM tasks WHERE owner IS NOT NULL AND status != 'completed'",
  )
  const ids = idsOf(held.filter(({ owner }) => isGone(owner)))
  for (const id of ids) store.query("UPDATE tasks SET owner = NULL, status = 'pending' WHERE id = ?", id)
  return ids
}
