/** Full-text search of stored sessions. */
import { UserError } from '../../core/errors'
import type { Database } from '../../host/sqlite'
import { type StoredSession, sessionsIn } from '../catalog'
import { KINDS, type PassageKind } from './passages'
import { snippet } from './snippet'
import { hasIndex, withIndex } from './store'
import { type Indexed, indexedSessions, KEYS_PER_SESSION, update } from './update'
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

const RANKS: readonly MatchKind[] = ['name', ...KINDS]
const kindOf = (key: number) => KINDS[key % KINDS.length] as PassageKind

/** One row of JSON, since a common word can match a hundred thousand passages. */
function matchingKeys(db: Database, { expression }: Query): number[] {
  const select = db.query<{ keys: string }, [string]>('SELECT json_group_array(rowid) AS keys FROM words(?)')
  return JSON.parse(select.get(expression)?.keys ?? '[]')
}

function hitsIn(db: Database, sessions: StoredSession[], indexed: Map<string, Indexed>, query: Query, search: Search) {
  const { kinds = RANKS, admits = () => true, snippets, limit } = search
  const keysBySession = Map.groupBy(
    matchingKeys(db, query).filter((key) => kinds.includes(kindOf(key))),
    (key) => Math.floor(key / KEYS_PER_SESSION),
  )
  const isNamed = (name: string) => kinds.includes('name') && query.patterns.every((term) => term.test(folded(name)))
  const matching = sessions.flatMap((session) => {
    const { number = 0, name } = indexed.get(session.id) ?? {}
    const names = name && isNamed(name) ? [{ kind: 'name' as const, text: name }] : []
    const keys = keysBySession.get(number) ?? []
    if (names.length + keys.length === 0 || !admits(session)) return []
    const rank = names.length > 0 ? -1 : keys.reduce((best, key) => Math.min(best, key % KINDS.length), Infinity)
    return [{ session, names, keys, rank }]
  })

  const textAt = db.query<{ text: string }, [number]>('SELECT text FROM passages WHERE key = ?')
  const quote = (key: number) => ({
    kind: kindOf(key),
    text: snippet(textAt.get(key)?.text ?? '', query, snippets.length),
  })
  const hits = matching
    .sort((a, b) => a.rank - b.rank)
    .slice(0, limit)
    .map(({ session, names, keys }): Hit => {
      const best = keys.sort((a, b) => (a % KINDS.length) - (b % KINDS.length)).slice(0, snippets.count - names.length)
      return { session, matches: names.length + keys.length, snippets: [...names, ...best.map(quote)] }
    })
  return { hits, total: matching.length }
}

/** Sessions come by the most telling kind of text that matches, and then newest first. */
export async function searchSessions(projects: readonly string[], search: Search): Promise<Found> {
  const query = parseQuery(search.text)
  if (!query) throw new UserError('There is nothing to search for: give a word with a letter or a digit in it.')

  async function searchIn(project: string, db: Database): Promise<Found> {
    const sessions = sessionsIn([project])
    const { indexed, problems } = await update(db, sessions, search.signal)
    return { ...hitsIn(db, sessions, indexed, query as Query, search), problems }
  }
  const parts: Found[] = []
  for (const project of projects)
    if (hasIndex(project) || sessionsIn([project]).length > 0)
      parts.push(await withIndex(project, (db) => searchIn(project, db), search.signal))

  const rank = ({ snippets }: Hit) => RANKS.indexOf(snippets[0]?.kind ?? 'result')
  return {
    hits: parts
      .flatMap(({ hits }) => hits)
      .sort((a, b) => rank(a) - rank(b) || b.session.updated - a.session.updated)
      .slice(0, search.limit),
    total: parts.reduce((sum, { total }) => sum + total, 0),
    problems: parts.flatMap(({ problems }) => problems),
  }
}

/** Empties the project's index if it holds the text of a session that is no longer there. */
export async function forgetDeparted(project: string): Promise<void> {
  if (hasIndex(project)) await withIndex(project, (db) => indexedSessions(db, sessionsIn([project])))
}
