/** A SQLite file that several processes share, with numbered migrations. */
import { mkdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { codeOf, messageOf, refuseVersion, UserError } from '../core/errors'
import { type Database, isDatabaseError, openDatabase, retryingWhileBusy, versionOf } from './sqlite'

type Value = string | number | Uint8Array | null

/** As on a full disk. Whoever asked has done nothing wrong, and should ask again. */
export class StoreFault extends UserError {}

export interface Store {
  query<Row>(sql: string, ...values: Value[]): Row[]
  /** All of it or none, while every other process waits. Within another, it is part of that one, and fails it even if its error is caught. */
  atomically<Result>(work: () => Result): Result
  /** The same, but nothing of it is kept. */
  rehearse<Result>(work: () => Result): Result
  close(): void
}

interface Layout {
  /** As an error's subject, such as "The team's file". */
  title: string
  /** What is lost with it, should it be damaged. */
  without: string
  /** The first makes version 1, and so on. A released one never changes. */
  migrations: readonly string[]
  /** Each commit survives a power cut too. */
  isDurable?: boolean
}

function migrate(db: Database, migrations: readonly string[]): void {
  db.run('PRAGMA journal_mode = WAL')
  db.transaction(() => {
    for (let version = versionOf(db); version < migrations.length; version++)
      db.run(`${migrations[version]?.replace(/;\s*$/, '')}; PRAGMA user_version = ${version + 1}`)
  }).immediate()
}

export function openStore(file: string, { title, without, migrations, isDurable }: Layout): Store {
  function explaining<Result>(work: () => Result): Result {
    try {
      return work()
    } catch (error) {
      if (!isDatabaseError(error) && !codeOf(error)) throw error
      const isDamaged = /^SQLITE_(NOTADB|CORRUPT)/.test(codeOf(error) ?? '')
      const next = isDamaged ? `Move it away to start with ${without}.` : 'Nothing was changed.'
      throw new StoreFault(`${title} ${file} cannot be used: ${messageOf(error)}. ${next}`)
    }
  }

  const db = explaining(() => {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
    const db = openDatabase(file)
    try {
      db.run('PRAGMA busy_timeout = 30000')
      if (versionOf(db) < migrations.length) retryingWhileBusy(() => migrate(db, migrations), 50)
      refuseVersion(file, versionOf(db), migrations.length)
      db.run(`PRAGMA synchronous = ${isDurable ? 'FULL' : 'NORMAL'}`)
      return db
    } catch (error) {
      db.close()
      throw error
    }
  })

  /** The transaction that is open, with the first failure in it. */
  let open: { failure?: unknown } | undefined

  /** SQLite rolls back by itself on a full disk, and would then keep each later statement on its own. */
  function step<Result>(work: () => Result): Result {
    if (open?.failure) throw open.failure
    try {
      return explaining(work)
    } catch (error) {
      if (open) open.failure ??= error
      throw error
    }
  }

  const transaction =
    (end: 'COMMIT' | 'ROLLBACK') =>
    <Result>(work: () => Result) =>
      step(() => {
        if (open && end === 'COMMIT') return work()
        db.run('BEGIN IMMEDIATE')
        open = {}
        try {
          const result = work()
          step(() => db.run(end))
          return result
        } finally {
          open = undefined
          if (db.inTransaction) db.run('ROLLBACK')
        }
      })

  return {
    query: <Row>(sql: string, ...values: Value[]) => step(() => db.query<Row, Value[]>(sql).all(...values)),
    atomically: transaction('COMMIT'),
    rehearse: transaction('ROLLBACK'),
    close: () => db.close(),
  }
}
