/** Dated notes. The model gives the text, and the harness says where it came from. */
import { UserError } from '../../core/errors'
import { isBlank } from '../../core/text'
import { projectFolder } from '../../host/app'
import type { Conversation } from '../conversations'
import { DAY_MS, type Desk } from './ports'

const LONGEST_NOTE = 2000
const MOST_IN_A_DAY = 200

export interface Note {
  id: number
  agent: string
  session: string
  origin: 'owner' | 'stranger' | 'schedule' | 'webhook'
  exposure: string[]
  text: string
  /** `withheld` is for good. `tried` was in a rewrite that was rejected, and `passed` in one that had no use for it. */
  state: 'withheld' | 'new' | 'tried' | 'promoted' | 'passed' | 'undone'
  consolidation: number | null
  /** The memory files that it went into. */
  files: string[]
  time: number
}

export const notesWhere = ({ store }: Desk, condition: string, ...values: (string | number | null)[]): Note[] =>
  store
    .query<Omit<Note, 'exposure' | 'files'> & Record<'exposure' | 'files', string>>(
      `SELECT * FROM notes WHERE ${condition}`,
      ...values,
    )
    .map((row) => ({ ...row, exposure: JSON.parse(row.exposure), files: JSON.parse(row.files) }))

/** Whose text, besides the owner's, the conversation has been given so far. */
export function exposureOf({ env, kit, store }: Desk, { session, cwd, isOwners }: Conversation): () => string[] {
  const read = kit.exposureReader(kit.placeOf(projectFolder(env, cwd), session))
  const hadVisitors = () =>
    store.query("SELECT 1 FROM conversations WHERE cwd = ? AND NOT terms ->> 'isOwners' LIMIT 1", cwd).length > 0
  return () => {
    const found = read()
    // Files in a workspace where others have worked may be theirs.
    const isOthers = !isOwners || (found.has('files') && hadVisitors())
    return [...new Set([...found, ...(isOthers ? ['stranger'] : [])])].filter((each) => each !== 'files').sort()
  }
}

export function addNote(
  desk: Desk,
  { agent, session, isOwners }: Conversation,
  exposure: string[],
  given: string,
): Note {
  const { store, kit } = desk
  const text = given.trim().toWellFormed()
  if (isBlank(text)) throw new UserError('The note is empty.')
  if (text.length > LONGEST_NOTE)
    throw new UserError(`The note has ${text.length} characters, and the limit is ${LONGEST_NOTE}.`)
  return store.atomically(() => {
    const recent = notesWhere(desk, 'session = ? AND time > ?', session, Date.now() - DAY_MS)
    const same = recent.find((note) => note.text === text)
    if (same) return same
    if (recent.length >= MOST_IN_A_DAY) throw new UserError(`A conversation may keep ${MOST_IN_A_DAY} notes a day.`)
    const [mail] = store.query<Pick<Note, 'origin'>>(
      "SELECT origin FROM inbox WHERE session = ? AND state != 'waiting' ORDER BY rowid DESC LIMIT 1",
      session,
    )
    const origin = mail?.origin ?? (isOwners ? 'owner' : 'stranger')
    const state = origin === 'owner' && exposure.length === 0 ? 'new' : 'withheld'
    store.query(
      'INSERT INTO notes (agent, session, origin, exposure, text, state, time) VALUES (?, ?, ?, ?, ?, ?, ?)',
      ...[agent, session, origin, JSON.stringify(exposure), text, state, Date.now()],
    )
    const [note] = notesWhere(desk, 'id = last_insert_rowid()') as [Note]
    store.query('INSERT INTO memory_words (rowid, words) VALUES (?, ?)', note.id, kit.indexable(text))
    return note
  })
}
