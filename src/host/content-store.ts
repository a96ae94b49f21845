/** Bytes by their hash, in one SQLite file of limited size that several processes share. */
import { mkdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf, UserError } from '../core/errors'
import { digest } from './digest'
import { type Database, openDatabase, retryingWhileBusy, versionOf } from './sqlite'

const VERSION = 1
/** Four times the usual, which writes many small files a third faster. */
const PAGE_BYTES = 16_384
/** Other processes wait while a batch is written. */
const BATCH_BYTES = 16_000_000
/** Shares of the cap. What lies above `FULL` is room for the write-ahead log. */
const [FULL, AFTER_EVICTION, LOG] = [0.85, 0.55, 0.05]

// A row's id is its place in the order of use.
const SCHEMA = `
  CREATE TABLE IF NOT EXISTS contents (id INTEGER PRIMARY KEY, hash BLOB UNIQUE NOT NULL, bytes BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS labels (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  INSERT OR IGNORE INTO labels VALUES ('era', hex(randomblob(8)));
  PRAGMA user_version = ${VERSION}`

/** Only `commit` throws. It reports whatever has failed since the last one. */
export interface ContentStore {
  put(bytes: Uint8Array, hash?: string): string
  /** Undefined if it was evicted, or no longer matches its hash. */
  get(hash: string): Buffer | undefined
  has(hash: string): boolean
  /** Counts it as just used, and tells whether it is there. */
  renew(hash: string): boolean
  label(name: string): string | undefined
  setLabel(name: string, value: string): void
  /** Writes what is pending and keeps to the cap. Returns the era, which changes whenever contents are lost. */
  commit(): string
  close(): void
}

const keyOf = (hash: string) => Buffer.from(hash, 'hex')
const scalar = (db: Database, sql: string, ...values: (string | Buffer)[]) => db.query(sql).values(...values)[0]?.[0]

function create(db: Database): void {
  db.run(`PRAGMA page_size = ${PAGE_BYTES}`)
  db.run('PRAGMA synchronous = OFF; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL')
  db.transaction(() => db.run(SCHEMA)).immediate()
}

function connect(file: string, capBytes: number): Database {
  const db = openDatabase(file)
  try {
    db.run('PRAGMA busy_timeout = 15000')
    const version = versionOf(db)
    if (version > VERSION) throw new Error(`it has format version ${version}, and this Latigo reads version ${VERSION}`)
    if (version === 0) retryingWhileBusy(() => create(db), 5)
    const logPages = Math.ceil((capBytes * LOG) / PAGE_BYTES)
    db.run(`PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = ${logPages}; PRAGMA journal_size_limit = 0`)
    db.run('PRAGMA cache_size = -8000')
    return db
  } catch (error) {
    db.close()
    throw error
  }
}

const bytesIn = (db: Database) => Number(scalar(db, 'PRAGMA page_count')) * Number(scalar(db, 'PRAGMA page_size'))

function evict(db: Database, targetBytes: number): void {
  db.transaction(() => {
    const rows = db.query('SELECT id, length(bytes) + 100 FROM contents ORDER BY id').values() as [number, number][]
    const share = 1 - targetBytes / bytesIn(db)
    let excess = share * rows.reduce((sum, [, size]) => sum + size, 0)
    const oldestKept = rows.find(([, size]) => {
      excess -= size
      return excess + size <= 0
    })
    db.run('DELETE FROM contents WHERE id < ?', [oldestKept?.[0] ?? Number.MAX_SAFE_INTEGER])
    db.run("UPDATE labels SET value = hex(randomblob(8)) WHERE name = 'era'")
    db.query('PRAGMA incremental_vacuum').all()
  }).immediate()
  db.run('PRAGMA wal_checkpoint(TRUNCATE)')
}

/** Nothing is created until it is used. */
export function openContentStore(folder: string, capBytes: number): ContentStore {
  const file = join(folder, 'store.sqlite')
  const [added, renewed, labels] = [new Map<string, Uint8Array>(), new Set<string>(), new Map<string, string>()]
  let [addedBytes, sinceCommit] = [0, 0]
  let open: { db: Database; inode: number } | undefined
  let failure: unknown

  function attempt<Value>(action: (db: Database) => Value): Value | undefined {
    try {
      if (!open && failure) return undefined
      if (!open) mkdirSync(folder, { recursive: true, mode: 0o700 })
      open ??= { db: connect(file, capBytes), inode: statSync(file).ino }
      return action(open.db)
    } catch (error) {
      failure ??= error
      return undefined
    }
  }

  function close(): void {
    open?.db.close()
    open = undefined
  }

  function write(db: Database): void {
    const insert = db.query('INSERT OR REPLACE INTO contents (hash, bytes) VALUES (?, ?)')
    for (const [hash, bytes] of added) insert.run(keyOf(hash), bytes)
    for (const hash of renewed)
      db.query('UPDATE contents SET id = (SELECT max(id) + 1 FROM contents) WHERE hash = ?').run(keyOf(hash))
    for (const label of labels) db.query('INSERT OR REPLACE INTO labels VALUES (?, ?)').run(...label)
  }

  function flush(): void {
    // Deleting the folder is how a user empties the store, perhaps while a session runs.
    attempt(() => statSync(file, { throwIfNoEntry: false })?.ino !== open?.inode && close())
    if (added.size + renewed.size + labels.size > 0) attempt((db) => db.transaction(() => write(db)).immediate())
    for (const pending of [added, renewed, labels]) pending.clear()
    addedBytes = 0
  }

  const column = (sql: string, key: string | Buffer) => attempt((db) => scalar(db, sql, key))
  const has = (hash: string) => added.has(hash) || !!column('SELECT 1 FROM contents WHERE hash = ?', keyOf(hash))
  const label = (name: string) => column('SELECT value FROM labels WHERE name = ?', name) as string | undefined

  return {
    has,
    label,
    close,
    setLabel: (name, value) => void labels.set(name, value),
    renew: (hash) => added.has(hash) || (has(hash) && !!renewed.add(hash)),
    put(bytes, hash = digest(bytes)) {
      added.set(hash, bytes)
      addedBytes += bytes.length
      sinceCommit += bytes.length
      if (addedBytes > BATCH_BYTES) flush()
      return hash
    },
    get(hash) {
      const bytes = added.get(hash) ?? column('SELECT bytes FROM contents WHERE hash = ?', keyOf(hash))
      return bytes instanceof Uint8Array && digest(bytes) === hash ? Buffer.from(bytes) : undefined
    },
    commit() {
      flush()
      attempt((db) => {
        if (bytesIn(db) > capBytes * FULL) evict(db, capBytes * AFTER_EVICTION)
        else if (sinceCommit > capBytes * LOG) db.run('PRAGMA wal_checkpoint(TRUNCATE)')
      })
      const [era, error] = [label('era'), failure]
      failure = undefined
      sinceCommit = 0
      if (error) throw new UserError(`The checkpoint store in ${folder} cannot be used: ${messageOf(error)}.`)
      return era ?? ''
    },
  }
}
