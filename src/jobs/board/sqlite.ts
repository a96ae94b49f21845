/** The board of one machine. */
import { setImmediate } from 'node:timers/promises'
import { openStore } from '../../host/store'
import type { Backend, Queue, Sql } from './ports'
import { migrations } from './schema'
import { storable, withIds, withRows } from './sql'

const MIGRATIONS = migrations({
  serial: 'INTEGER PRIMARY KEY AUTOINCREMENT',
  bytes: 'BLOB',
  id: 'TEXT',
  queue: `CREATE TABLE jobs (
            id TEXT PRIMARY KEY, repo TEXT NOT NULL, seq INTEGER NOT NULL, priority INTEGER NOT NULL, lease REAL, expires REAL);
          CREATE INDEX jobs_in_order ON jobs (repo, expires, priority DESC, seq);`,
})

const tableQueue = (sql: Sql): Queue => ({
  async put(repo, jobs) {
    const rows = jobs.map(({ id, seq, priority }) => [id, repo, seq, priority])
    await withRows(sql, rows, (marks) => `INSERT INTO jobs (id, repo, seq, priority) VALUES ${marks}`)
  },
  async take(repo, leaseSeconds) {
    const [job] = await sql.query<{ id: string }>(
      `UPDATE jobs SET lease = ?, expires = ? WHERE id =
         (SELECT id FROM jobs WHERE repo = ? AND expires IS NULL ORDER BY priority DESC, seq LIMIT 1) RETURNING id`,
      leaseSeconds * 1000,
      Date.now() + leaseSeconds * 1000,
      repo,
    )
    return job?.id
  },
  renew: async (_repo, job) =>
    (await sql.query('UPDATE jobs SET expires = ? + lease WHERE id = ? RETURNING id', Date.now(), job)).length > 0,
  async remove(_repo, jobs) {
    await withIds(sql, jobs, (marks) => `DELETE FROM jobs WHERE id IN (${marks})`)
  },
  async lapsed(repo) {
    const statement = 'SELECT id FROM jobs WHERE repo = ? AND expires < ?'
    return (await sql.query<{ id: string }>(statement, repo, Date.now())).map(({ id }) => id)
  },
})

export function openSqlite(file: string): Backend {
  const store = openStore(file, { title: 'The board', without: 'no tasks', migrations: MIGRATIONS, isDurable: true })
  const sql: Sql = {
    isPostgres: false,
    // SQLite binds bytes too.
    query: async (text, ...values) => store.query(text, ...(values.map(storable) as string[])),
  }

  async function transact<Result>(begin: string, work: () => Promise<Result>): Promise<Result> {
    // No statement waits for I/O, so a transaction that has a turn of the event loop to itself ends within it.
    await setImmediate()
    store.query(begin)
    try {
      const result = await work()
      store.query('COMMIT')
      return result
    } catch (error) {
      // After some errors, such as a full disk, SQLite has rolled back already.
      await sql.query('ROLLBACK').catch(() => {})
      throw error
    }
  }

  return {
    isShared: false,
    read: (work) => transact('BEGIN', () => work(sql)),
    write: (work) =>
      transact('BEGIN IMMEDIATE', () => work({ ...sql, queue: tableQueue(sql), now: new Date().toISOString() })),
    prepare: async () => {},
    supervise: async () => {},
    close: () => setImmediate().then(store.close),
  }
}
