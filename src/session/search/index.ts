/** Full-text search of stored sessions. */
import { UserError } from '../../core/errors'
import type { Database } from '../../host/sqlite'
import { type StoredSession, sessionsIn } from '../catalog'
import { KINDS, type PassageKind } from './passages'
import { snippet } from './snippet'
import { hasIndex, withIndex } from './store'
import { indexedSessions, KEYS_PER_SESSION, update } from './update'
import { folded, parseQuery, type Query } from './words'

type MatchKind = 'name' | PassageKind

export interface Search {
  text: string
  limit: number
  /** All of them, if not given. */
  kinds?: readonly MatchKind[]
  admits?(session: StoredSession): boolean
  snippets: { count: number; length: number }
  signal?: AbortSignal
}

interface Hit {
  session: StoredSession
  matches: number
  /** The best first. */
  snippets: { kind: MatchKind; text: string }[]
}

export interface Found {
  hits: Hit[]
  /** How many sessions match, within the limit or not. */
  total: number
  /** Why some logs could not be searched. */
  problems: string[]
}

/** A session that matches. A lower rank is better. */
interface Candidate {
  session: StoredSession
  rank: number
  name: string | undefined
  keys: number[]
}

const kindOf = (key: number) => KINDS[key % KINDS.length] as PassageKind
const bestFirst = (a: Candidate, b: Candidate) => a.rank - b.rank || b.session.updated - a.session.updated

/** By session's number. A common word can match a hundred thousand passages, hence one row of JSON and one plain loop. */
function matchingKeys(db: Database, { expression }: Query, kinds: readonly MatchKind[]) {
  const select = db.query<{ keys: string }, [string]>('SELECT json_group_array(rowid) AS keys FROM words(?)')
  const isWanted = KINDS.map((kind) => kinds.includes(kind))
  const bySession: { keys: number[]; rank: number }[] = []
  for (const key of JSON.parse(select.get(expression)?.keys ?? '[]') as number[]) {
    const number = Math.floor(key / KEYS_PER_SESSION)
    const rank = key % KINDS.length
    if (!isWanted[rank]) continue
    bySession[number] ??= { keys: [], rank }
    const found = bySession[number]
    found.keys.push(key)
    found.rank = Math.min(found.rank, rank)
  }
  return bySession
}

async function candidatesIn(project: string, db: Database, query: Query, search: Search) {
  const { kinds = ['name', ...KINDS], admits = () => true } = search
  const sessions = sessionsIn([project])
  const { indexed, problems } = await update(db, sessions, search.signal)
  const bySession = matchingKeys(db, query, kinds)
  const matches = (name: string) => kinds.includes('name') && query.patterns.every((term) => term.test(folded(name)))
  const candidates = sessions.flatMap((session): Candidate[] => {
    const { number = 0, name } = indexed.get(session.id) ?? {}
    const { keys = [], rank = 0 } = bySession[number] ?? {}
    if (name && matches(name)) return [{ session, rank: -1, name, keys }]
    return keys.length > 0 ? [{ session, rank, name: undefined, keys }] : []
  })
  return { candidates: candidates.filter(({ session }) => admits(session)), problems }
}

/** The whole text of its best passages. */
function passagesFor(db: Database, { name, keys }: Candidate, count: number): Hit['snippets'] {
  const textAt = db.query<{ text: string }, [number]>('SELECT text FROM passages WHERE key = ?')
  const names = name ? [{ kind: 'name' as const, text: name }] : []
  const best = keys.toSorted((a, b) => (a % KINDS.length) - (b % KINDS.length)).slice(0, count - names.length)
  return [...names, ...best.map((key) => ({ kind: kindOf(key), text: textAt.get(key)?.text ?? '' }))]
}

/** Sessions come by the most telling kind of text that matches, and then newest first. */
export async function searchSessions(projects: readonly string[], search: Search): Promise<Found> {
  const query = parseQuery(search.text)
  if (!query) throw new UserError('There is nothing to search for: give a word with a letter or a digit in it.')
  const { limit, snippets, signal } = search
  let leaders: (Candidate & { passages?: Hit['snippets'] })[] = []
  let total = 0
  const problems: string[] = []

  const searchIn = (project: string) => async (db: Database) => {
    const found = await candidatesIn(project, db, query, search)
    const merged: typeof leaders = [...leaders, ...found.candidates].sort(bestFirst).slice(0, limit)
    leaders = merged.map((each) => ({ ...each, passages: each.passages ?? passagesFor(db, each, snippets.count) }))
    total += found.candidates.length
    problems.push(...found.problems)
  }
  for (const project of projects)
    if (hasIndex(project) || sessionsIn([project]).length > 0) await withIndex(project, searchIn(project), signal)

  const hits = leaders.map(({ session, name, keys, passages = [] }) => ({
    session,
    matches: keys.length + (name ? 1 : 0),
    snippets: passages.map(({ kind, text }) => ({ kind, text: snippet(text, query, snippets.length) })),
  }))
  return { hits, total, problems }
}

/** Empties the project's index if it holds the text of a session that is no longer there. */
export async function forgetDeparted(project: string): Promise<void> {
  if (hasIndex(project)) await withIndex(project, (db) => indexedSessions(db, sessionsIn([project])))
}
