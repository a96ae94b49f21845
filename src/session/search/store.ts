/**
 * A project's index, as a file. It lies beside the logs, so that whatever keeps a reader from them covers it too.
 * It only grows: SQLite leaves deleted text in the file, so when a log goes, the whole index does.
 */
import { closeSync, existsSync, mkdirSync, openSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf, UserError } from '../../core/errors'
import { tryLock } from '../../host/lock'
import { type Database, openDatabase } from '../../host/sqlite'

/** Raise it with any change to the tables, the passages or the words. */
const VERSION = 1
const LONGEST_WAIT_MS = 300_000

const TABLES = `
  CREATE TABLE sessions (number INTEGER PRIMARY KEY, id TEXT, name TEXT, bytes INTEGER, updated REAL,
    position INTEGER, last_entry TEXT, passages INTEGER);
  CREATE TABLE passages (key INTEGER PRIMARY KEY, text TEXT);
  CREATE VIRTUAL TABLE words USING fts5(text, content = '', columnsize = 0, tokenize = 'ascii');
  PRAGMA user_version = ${VERSION};`

const folderOf = (project: string) => join(project, 'search')
const fileOf = (project: string) => join(folderOf(project), 'index.sqlite')

export const hasIndex = (project: string): boolean => existsSync(fileOf(project))

function discard(project: string): void {
  for (const suffix of ['-journal', '']) rmSync(fileOf(project) + suffix, { force: true, recursive: true })
}

/** SQLite's own locks would not do: they cannot make it safe to delete the file. */
async function lock(project: string, signal: AbortSignal | undefined): Promise<Disposable> {
  mkdirSync(folderOf(project), { recursive: true, mode: 0o700 })
  const fd = openSync(join(folderOf(project), 'lock'), 'a', 0o600)
  for (const deadline = Date.now() + LONGEST_WAIT_MS; !tryLock(fd); await sleep(10)) {
    if (!signal?.aborted && Date.now() < deadline) continue
    closeSync(fd)
    throw new Error('another search is holding it')
  }
  return { [Symbol.dispose]: () => closeSync(fd) }
}

async function attempt<T>(project: string, use: (db: Database) => T | Promise<T>): Promise<T> {
  const db = openDatabase(fileOf(project))
  try {
    const version = db.query<{ user_version: number }, []>('PRAGMA user_version').get()?.user_version
    db.run('PRAGMA synchronous = OFF')
    if (version === 0) db.transaction(() => db.run(TABLES))()
    else if (version !== VERSION) throw new Error(`it has version ${version}`)
    return await use(db)
  } finally {
    db.close()
  }
}

/** Gives `use` the index to itself. If it throws, as on a damaged or outdated index, it gets one more try on a new one. */
export async function withIndex<T>(
  project: string,
  use: (db: Database) => T | Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  try {
    using _ = await lock(project, signal)
    return await attempt(project, use).catch(() => {
      signal?.throwIfAborted()
      discard(project)
      return attempt(project, use)
    })
  } catch (error) {
    throw new UserError(`Cannot use the search index in ${folderOf(project)}: ${messageOf(error)}`)
  }
}
