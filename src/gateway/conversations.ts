/** What the gateway knows of a session: its agent, who is in it, and where its replies go. */
import type { JsonObject } from '../core/content'
import type { Store } from '../host/store'
import type { Address } from './outbox'

export interface Terms {
  /** Nobody but the owner writes to it or reads it. */
  isOwners: boolean
  /** Nobody is asked, so whatever needs approval is denied. */
  isUnattended?: boolean
  replyTo?: Address
  /** For the part that began it, such as a schedule's run. */
  purpose?: JsonObject & { kind: string }
}

export interface Conversation extends Terms {
  session: string
  agent: string
  cwd: string
}

export interface Conversations {
  get(session: string): Conversation | undefined
  /** The one that holds this key now. */
  find(key: string): Conversation | undefined
  /** Takes the key from any earlier one, which stays readable. `session` is for one that was begun elsewhere. */
  begin(details: Omit<Conversation, 'session'> & { key?: string; session?: string }): Conversation
  /** Where the owner can be reached in private. */
  ownersAddresses(): Address[]
}

export function openConversations(store: Store): Conversations {
  const where = (condition: string, ...values: string[]): Conversation[] =>
    store
      .query<Pick<Conversation, 'session' | 'agent' | 'cwd'> & { terms: string }>(
        `SELECT session, agent, cwd, terms FROM conversations WHERE ${condition}`,
        ...values,
      )
      .map(({ terms, ...row }) => ({ ...row, ...JSON.parse(terms) }))
  return {
    get: (session) => where('session = ?', session)[0],
    find: (key) => where('key = ?', key)[0],
    begin: ({ key = null, session = crypto.randomUUID(), agent, cwd, ...terms }) =>
      store.atomically(() => {
        store.query('UPDATE conversations SET key = NULL WHERE key = ?', key)
        const values = [session, key, agent, cwd, JSON.stringify(terms), Date.now()]
        store.query('INSERT INTO conversations VALUES (?, ?, ?, ?, ?, ?)', ...values)
        return { session, agent, cwd, ...terms }
      }),
    ownersAddresses: () =>
      store
        .query<{ address: string }>(
          // Once for each chat, however many threads it has.
          `SELECT DISTINCT json_remove(terms -> 'replyTo', '$.thread') AS address FROM conversations
           WHERE key IS NOT NULL AND terms ->> 'isOwners' AND terms ->> 'isUnattended' IS NULL AND address IS NOT NULL`,
        )
        .map(({ address }) => JSON.parse(address)),
  }
}
