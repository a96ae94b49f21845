/** A team's database. */
import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf, messageOf, refuseVersion, UserError } from '../../core/errors'
import { type Database, isDatabaseError, openDatabase } from '../../host/sqlite'

const VERSION = 1

const SCHEMA = `
CREATE TABLE IF NOT EXISTS sessions (tag TEXT PRIMARY KEY, folder TEXT NOT NULL, isOpen INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS mail (
  id TEXT NOT NULL UNIQUE, recipient TEXT NOT NULL, sender TEXT, text TEXT NOT NULL, isHanded INTEGER NOT NULL DEFAULT 0);
CREATE TABLE IF NOT EXISTS tasks (id INTEGER PRIMARY KEY, status TEXT NOT NULL, owner TEXT, body TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS blocks (blocker INTEGER, blocked INTEGER, PRIMARY KEY (blocker, blocked));
CREATE INDEX IF NOT EXISTS blockers ON blocks (blocked);
CREATE TABLE IF NOT EXISTS counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
PRAGMA user_version = ${VERSION}`

type Value = string | number | null

export interface Store {
  folder: string
  query<Row>(sql: string, ...values: Value[]): Row[]
  /** All of it or none, while every other process waits. */
  atomically<Result>(work: () => Result): Result
  /** The same, but nothing of it is kept. */
  rehearse<Result>(work: () => Result): Result
  close(): void
}

function create(db: Database, attemptsLeft = 50): void {
  try {
    db.run('PRAGMA journal_mode = WAL')
    db.transaction(() => db.run(SCHEMA)).immediate()
  } catch (error) {
    // When two processes change the journal mode at once, one is refused without the usual wait.
    if (!codeOf(error)?.startsWith('SQLITE_BUSY') || attemptsLeft === 0) throw error
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10)
    create(db, attemptsLeft - 1)
  }
}

export function openStore(folder: string): Store {
  const file = join(folder, 'team.db')
  function explaining<Result>(work: () => Result): Result {
    try {
      return work()
    } catch (error) {
      if (!isDatabaseError(error) && !codeOf(error)) throw error
      const isDamaged = /^SQLITE_(NOTADB|CORRUPT)/.test(codeOf(error) ?? '')
      const next = isDamaged ? 'Move it away to start with no tasks and no mail.' : 'Nothing was changed.'
      throw new UserError(`The team's file ${file} cannot be used: ${messageOf(error)}. ${next}`)
    }
  }

  const db = explaining(() => {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const db = openDatabase(file)
    try {
      db.run('PRAGMA busy_timeout = 30000')
      const version = db.query('PRAGMA user_version').values()[0]?.[0]
      if (version === 0) create(db)
      else refuseVersion(file, version, VERSION)
      db.run('PRAGMA synchronous = NORMAL')
      return db
    } catch (error) {
      db.close()
      throw error
    }
  })

  const transaction =
    (end: 'COMMIT' | 'ROLLBACK') =>
    <Result>(work: () => Result) =>
      explaining(() => {
        db.run('BEGIN IMMEDIATE')
        try {
          const result = work()
          db.run(end)
          return result
        } finally {
          if (db.inTransaction) db.run('ROLLBACK')
        }
      })

  return {
    folder,
    query: <Row>(sql: string, ...values: Value[]) => explaining(() => db.query<Row, Value[]>(sql).all(...values)),
    atomically: transaction('COMMIT'),
    rehearse: transaction('ROLLBACK'),
    close: () => db.close(),
  }
}
