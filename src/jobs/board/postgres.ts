/** The board of several machines. */
import { codeOf, refuseVersion } from '../../core/errors'
import { connectPostgres, type Execute, type Postgres } from '../../host/postgres'
import { startBoss } from './boss'
import type { Backend, Sql } from './ports'
import { migrations } from './schema'
import { storable } from './sql'

const MIGRATIONS = migrations({
  serial: 'BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY',
  bytes: 'BYTEA',
  id: 'TEXT COLLATE "C"',
  queue: '',
})

/**
 * Writers take turns, as in SQLite. That is why no two can make a cycle or miss each other's result, and why events
 * become visible in the order of their numbers. The key is "lati" in ASCII.
 */
const WRITERS_LOCK = 0x6c617469
const LOCK_TIMEOUT = '55P03'
const SETTINGS = "SET LOCAL search_path = latigo; SET LOCAL jit = off; SET LOCAL statement_timeout = '25s'"
const BEGIN_READ = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${SETTINGS};
  SET LOCAL idle_in_transaction_session_timeout = '30s'`
// A writer that freezes loses its connection, and the lock with it.
const BEGIN_WRITE = `BEGIN ISOLATION LEVEL READ COMMITTED; ${SETTINGS}; SET LOCAL lock_timeout = '10s';
  SET LOCAL idle_in_transaction_session_timeout = '5s';
  SELECT pg_advisory_xact_lock(${WRITERS_LOCK}); SELECT clock_timestamp() AS now`
/** No timeout of the server's covers a client that stalls in the middle of a message. */
const EVICT_STALLED = `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
  WHERE locktype = 'advisory' AND classid = 0 AND objid = ${WRITERS_LOCK} AND granted AND datname = current_database()
    AND wait_event_type = 'Client' AND state_change < now() - interval '9s'`

const sqlOver = (execute: Execute): Sql => ({
  isPostgres: true,
  async query(text, ...values) {
    let count = 0
    return (
      await execute(
        text.replaceAll('?', () => `$${++count}`),
        values.map(storable),
      )
    ).rows
  },
})

function writing<Result>(db: Postgres, work: (execute: Execute, now: string) => Promise<Result>): Promise<Result> {
  const attempt = () =>
    db.transact(async (execute) => work(execute, [await execute(BEGIN_WRITE)].flat().at(-1)?.rows[0].now.toISOString()))
  return attempt().catch(async (error) => {
    if (codeOf(error) !== LOCK_TIMEOUT) throw error
    await db.execute(EVICT_STALLED)
    return attempt()
  })
}

async function versionOf(execute: Execute): Promise<number> {
  const { rows } = await execute("SELECT 1 FROM pg_tables WHERE schemaname = 'latigo' AND tablename = 'version'")
  return rows.length > 0 ? (await execute('SELECT version FROM latigo.version')).rows[0]?.version : 0
}

async function migrate(db: Postgres): Promise<void> {
  if ((await versionOf(db.execute)) < MIGRATIONS.length)
    await writing(db, async (execute) => {
      const version = await versionOf(execute)
      if (version === 0)
        await execute('CREATE SCHEMA IF NOT EXISTS latigo; CREATE TABLE latigo.version AS SELECT 0 AS version')
      for (const step of MIGRATIONS.slice(version)) await execute(`${step}; UPDATE version SET version = version + 1`)
    })
  refuseVersion(db.title, await versionOf(db.execute), MIGRATIONS.length)
}

export async function openPostgres(url: string, variable: string): Promise<Backend> {
  const db = connectPostgres(url, variable, 6)
  // pg-boss may look something up in the middle of a write, while every connection of `db` waits for that write.
  const aside = connectPostgres(url, variable, 2)
  const disconnect = async () => void (await Promise.all([db.close(), aside.close()]))
  try {
    await migrate(db)
    const boss = await startBoss(aside.execute)
    return {
      isShared: true,
      read: (work) => db.transact((execute) => execute(BEGIN_READ).then(() => work(sqlOver(execute)))),
      write: (work) => writing(db, (execute, now) => work({ ...sqlOver(execute), queue: boss.within(execute), now })),
      prepare: boss.prepare,
      supervise: boss.supervise,
      close: () => boss.stop().finally(disconnect),
    }
  } catch (error) {
    await disconnect()
    throw error
  }
}
