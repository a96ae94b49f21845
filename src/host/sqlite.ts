/** What every SQLite file of Latigo's needs. */
import { Database, SQLiteError } from 'bun:sqlite'
import { closeSync, existsSync, openSync } from 'node:fs'
import { codeOf } from '../core/errors'

export type { Database }

export const IN_MEMORY = ':memory:'

/** Made here first, because SQLite would let everyone read it. Its journal takes the same mode. */
export function openDatabase(path: string): Database {
  // Closing a file that is open already would drop this process's locks on it.
  if (path !== IN_MEMORY && !existsSync(path)) closeSync(openSync(path, 'a', 0o600))
  return new Database(path, { strict: true })
}

export const isDatabaseError = (error: unknown): boolean => error instanceof SQLiteError

export const versionOf = (db: Database): number => Number(db.query('PRAGMA user_version').values()[0]?.[0])

/** For work that changes the journal mode. When two processes do so at once, one is refused without the usual wait. */
export function retryingWhileBusy(work: () => void, attemptsLeft: number): void {
  try {
    work()
  } catch (error) {
    if (!codeOf(error)?.startsWith('SQLITE_BUSY') || attemptsLeft === 0) throw error
    Bun.sleepSync(10)
    retryingWhileBusy(work, attemptsLeft - 1)
  }
}
