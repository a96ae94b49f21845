import { Database, SQLiteError } from 'bun:sqlite'
import { closeSync, existsSync, openSync } from 'node:fs'

export type { Database }

export const IN_MEMORY = ':memory:'

/** Made here first, because SQLite would let everyone read it. Its journal takes the same mode. */
export function openDatabase(path: string): Database {
  // Closing a file that is open already would drop this process's locks on it.
  if (path !== IN_MEMORY && !existsSync(path)) closeSync(openSync(path, 'a', 0o600))
  return new Database(path, { strict: true })
}

export const isDatabaseError = (error: unknown): boolean => error instanceof SQLiteError
