/** Sessions as the API knows them: the stored logs of every folder, and the conversations that have none yet. */
import { isUuid, oneLine } from '../../core/text'
import { loadStored, type Summary } from '../../runtime'
import type { Principal } from '../access'
import type { Conversation } from '../conversations'
import type { Gateway } from '../ports'
import { demandEntry, isAdmin, mayEnter } from './rights'
import type { Session } from './shapes'
import { iso } from './views'

export interface Located {
  id: string
  conversation: Conversation | undefined
  stored: Summary | undefined
}

const sourceOf = ({ purpose, replyTo }: Conversation) =>
  purpose?.kind ?? (replyTo && 'account' in replyTo ? replyTo.account : 'api')

export function sessionView({ store, pool }: Gateway, { id, conversation, stored }: Located): Session {
  const sql = `SELECT created, (SELECT text FROM inbox WHERE session = ?1 AND result IS NULL) AS text
    FROM conversations WHERE session = ?1`
  const [begun] = stored?.firstPrompt ? [] : store.query<{ created: number; text: string | null }>(sql, id)
  return {
    id,
    title: oneLine(stored?.name ?? stored?.firstPrompt ?? stored?.problem ?? begun?.text ?? '', 120) || 'New session',
    cwd: conversation?.cwd ?? stored?.cwd ?? null,
    agent: conversation?.agent ?? null,
    source: conversation ? sourceOf(conversation) : 'terminal',
    isOwners: conversation?.isOwners ?? true,
    isWorking: pool.isWorking(id),
    updated: iso(stored?.updated ?? begun?.created ?? 0),
    snippets: [],
  }
}

/** Throws if it is not theirs to enter. */
export async function locate(gateway: Gateway, who: Principal, id = ''): Promise<Located | undefined> {
  if (!isUuid(id)) return undefined
  demandEntry(gateway, who, id)
  const { allSessions, summarize } = await loadStored()
  const [stored] = allSessions(gateway.env, id).map(summarize)
  const conversation = gateway.conversations.get(id)
  return stored || conversation ? { id, conversation, stored } : undefined
}

export async function latestSessions(gateway: Gateway, who: Principal, limit: number): Promise<Session[]> {
  const { allSessions, summarize } = await loadStored()
  const logs = new Map(allSessions(gateway.env).map((each) => [each.id, each]))
  const unlogged = gateway.store
    .query<{ id: string; updated: number }>('SELECT session AS id, created AS updated FROM conversations')
    .filter(({ id }) => !logs.has(id))
  return [...logs.values(), ...unlogged]
    .filter(({ id }) => mayEnter(gateway, who, id))
    .sort((a, b) => b.updated - a.updated)
    .slice(0, limit)
    .map(({ id }) => {
      const log = logs.get(id)
      return sessionView(gateway, { id, conversation: gateway.conversations.get(id), stored: log && summarize(log) })
    })
}

export async function matchingSessions(gateway: Gateway, who: Principal, text: string, limit: number) {
  const { searchAll, summarize } = await loadStored()
  const { hits } = await searchAll(gateway.env, {
    text,
    limit,
    admits: ({ id }) => mayEnter(gateway, who, id),
    snippets: { count: 2, length: 160 },
  })
  return hits.map(({ session, snippets }): Session => {
    const found = { id: session.id, conversation: gateway.conversations.get(session.id), stored: summarize(session) }
    // They are cut from the log as it is, and half a key cannot be masked.
    const shown = isAdmin(gateway, who) ? snippets : []
    return { ...sessionView(gateway, found), snippets: shown.map(({ text }) => text) }
  })
}
