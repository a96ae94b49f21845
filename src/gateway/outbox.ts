/** Letters to chats and webhooks. One stays until its service has given it an id, or is kept as dead. */
import type { Store } from '../host/store'
import type { Bus } from './news'

export type Address = { account: string; chat: string; thread?: string } | { webhook: string }

interface Body {
  /** Markdown. */
  text: string
  /** Their paths. */
  files?: string[]
  /** The id of an approval, whose buttons go with it. */
  approval?: string
  /** The key of a letter that it rewrites, where the service can. */
  replaces?: string
  /** The session that it speaks for. */
  session?: string
  /** Its own death raises no other. */
  isAlert?: true
}

export interface Letter {
  /** The same for the same letter after a crash, which is why none is posted twice. */
  key: string
  address: Address
  body: Body
  state: 'waiting' | 'delivered' | 'dead'
  /** The service's ids for the parts that it has taken. */
  receipts: string[]
  attempts: number
  problem: string | null
  due: number
  posted: number
}

export interface Outbox {
  post(key: string, address: Address, body: Body): void
  get(key: string): Letter | undefined
  /** The oldest waiting one for each address, since a chat's letters go in order. */
  heads(): Letter[]
  /** Newest first. */
  undelivered(): Letter[]
  update(key: string, change: Partial<Pick<Letter, 'state' | 'receipts' | 'attempts' | 'problem' | 'due'>>): void
  /** Gives a dead one a new start. False if there is none. */
  retry(key: string): boolean
  /** False if there is no such dead one. */
  discard(key: string): boolean
}

type Row = Omit<Letter, 'address' | 'body' | 'receipts'> & Record<'address' | 'body' | 'receipts', string>

export const addressText = (address: Address): string =>
  'webhook' in address ? new URL(address.webhook).origin : `${address.account}:${address.chat}`

export function openOutbox(store: Store, bus: Bus): Outbox {
  const where = (condition: string, ...values: string[]): Letter[] =>
    store.query<Row>(`SELECT * FROM outbox WHERE ${condition}`, ...values).map((row) => ({
      ...row,
      address: JSON.parse(row.address),
      body: JSON.parse(row.body),
      receipts: JSON.parse(row.receipts),
    }))
  function change(sql: string, ...values: (string | number | null)[]): boolean {
    const hasChanged = store.query(`${sql} RETURNING key`, ...values).length > 0
    if (hasChanged) bus.tell({ type: 'changed', list: 'outbox' })
    return hasChanged
  }
  return {
    post(key, address, body) {
      // Sorted, since the text is what tells one chat's queue from another's.
      const to = JSON.stringify(address, Object.keys(address).sort())
      const sql = 'INSERT OR IGNORE INTO outbox (key, address, body, due, posted) VALUES (?, ?, ?, 0, ?)'
      change(sql, key, to, JSON.stringify(body), Date.now())
    },
    get: (key) => where('key = ?', key)[0],
    heads: () => where("rowid IN (SELECT min(rowid) FROM outbox WHERE state = 'waiting' GROUP BY address)"),
    undelivered: () => where("state != 'delivered' ORDER BY rowid DESC LIMIT 500"),
    update(key, fields) {
      const columns = Object.keys(fields).map((column) => `${column} = ?`)
      const values = Object.values(fields).map((value) => (Array.isArray(value) ? JSON.stringify(value) : value))
      change(`UPDATE outbox SET ${columns.join(', ')} WHERE key = ?`, ...values, key)
    },
    discard: (key) => change("DELETE FROM outbox WHERE key = ? AND state = 'dead'", key),
    retry: (key) =>
      change(
        "UPDATE outbox SET state = 'waiting', attempts = 0, due = 0, posted = ? WHERE key = ? AND state = 'dead'",
        Date.now(),
        key,
      ),
  }
}
