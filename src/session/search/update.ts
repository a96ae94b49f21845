/** Brings an index up to date with its logs, reading only what was appended. */
import { setImmediate as breathe } from 'node:timers/promises'
import { messageOf } from '../../core/errors'
import { type Database, isDatabaseError } from '../../host/sqlite'
import type { StoredSession } from '../catalog'
import { readMeta } from '../place'
import { entriesBackward, entriesForward } from '../read'
import { problemWith } from '../summary'
import { KINDS, passagesOf } from './passages'
import { indexable } from './words'

export interface Indexed {
  number: number
  id: string
  name: string | null
  /** The log's size and time when it was last read to its end. */
  bytes: number
  updated: number
  /** The byte at which to carry on, and the id of the entry that ends there. */
  position: number
  last_entry: string | null
  passages: number
}

/** A passage's key holds its session's number, its place and its kind, so that ranking needs no table but the words. */
export const KEYS_PER_SESSION = 2 ** 32
const keyOf = ({ number, passages }: Indexed, kind: number) =>
  number * KEYS_PER_SESSION + passages * KINDS.length + kind

/** Between batches the work is saved, and an interrupt is heard. */
const BATCH_BYTES = 4_000_000
const UNREAD = { name: null, bytes: -1, updated: 0, position: 0, last_entry: null, passages: 0 }

/** Throws if the index holds a session that has gone. */
export function indexedSessions(db: Database, sessions: readonly StoredSession[]): Map<string, Indexed> {
  const present = new Set(sessions.map(({ id }) => id))
  const rows = db.query<Indexed, []>('SELECT * FROM sessions').all()
  if (rows.some(({ id }) => !present.has(id))) throw new Error('a log has gone')
  return new Map(rows.map((row) => [row.id, row]))
}

function wasRewritten({ log, bytes }: StoredSession, { position, last_entry }: Indexed): boolean {
  if (position === 0) return false
  if (bytes < position) return true
  const [last] = entriesBackward(log, position).take(1)
  return last?.id !== last_entry
}

/** Yields the number of bytes read, wherever `row` is fit to be saved. */
function* readOn(db: Database, session: StoredSession, row: Indexed): Generator<number> {
  const addText = db.query('INSERT INTO passages VALUES (?, ?)')
  const addWords = db.query('INSERT INTO words (rowid, text) VALUES (?, ?)')
  for (const { entry, end } of entriesForward(session.log, row.position)) {
    for (const { kind, text } of passagesOf(entry)) {
      const key = keyOf(row, KINDS.indexOf(kind))
      addText.run(key, text)
      addWords.run(key, indexable(text))
      row.passages++
    }
    const read = end - row.position
    Object.assign(row, { position: end, last_entry: entry.id })
    yield read
  }
  Object.assign(row, { bytes: session.bytes, updated: session.updated, name: readMeta(session).name ?? null })
}

/** Returns the index's sessions, and why any log was passed over. Throws if the index must be built anew. */
export async function update(
  db: Database,
  sessions: readonly StoredSession[],
  signal: AbortSignal | undefined,
): Promise<{ indexed: Map<string, Indexed>; problems: string[] }> {
  const indexed = indexedSessions(db, sessions)
  const problems: string[] = []
  const save = db.query(
    'REPLACE INTO sessions VALUES ($number, $id, $name, $bytes, $updated, $position, $last_entry, $passages)',
  )
  let unsaved = 0
  db.run('BEGIN')
  for (const session of sessions) {
    const row = indexed.get(session.id) ?? { ...UNREAD, number: indexed.size + 1, id: session.id }
    if (row.bytes === session.bytes && row.updated === session.updated) continue
    if (wasRewritten(session, row)) throw new Error('a log was rewritten')
    const problem = problemWith(session.log)
    if (problem) {
      problems.push(problem)
      continue
    }
    indexed.set(row.id, row)
    try {
      for (const read of readOn(db, session, row)) {
        unsaved += read
        if (unsaved < BATCH_BYTES) continue
        unsaved = 0
        save.run({ ...row })
        db.run('COMMIT; BEGIN')
        await breathe(undefined, { signal })
      }
    } catch (error) {
      if (isDatabaseError(error) || signal?.aborted) throw error
      problems.push(messageOf(error))
    }
    save.run({ ...row })
  }
  db.run('COMMIT')
  return { indexed, problems }
}
