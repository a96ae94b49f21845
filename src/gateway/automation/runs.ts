/** The one way in for work that starts by itself. An order is a row, so any process can place one. `supervisor.ts` runs it. */

import { UserError } from '../../core/errors'
import type { Store } from '../../host/store'
import type { Terms } from '../conversations'
import type { Address, Letter } from '../outbox'
import type { ShownRun } from './shapes'

const MOST_OPEN = 100
const MOST_KEPT = 200

export interface Order {
  /** Its runs go one at a time, share a daily budget, and are paused together. */
  source: string
  /** Within a source, the same key is the same run. */
  key: string
  /** What people call it. */
  title: string
  agent: string
  origin: 'schedule' | 'webhook'
  prompt: string
  isOwners: boolean
  /** The conversation's, for outfitters. */
  purpose: NonNullable<Terms['purpose']>
  /** If not the agent's workspace. */
  cwd?: string | undefined
  deliverTo?: Address | undefined
  dailyBudgetUsd?: number | undefined
  /** An answer that is only this is not delivered. */
  quietWord?: string
  /** It will not come round again, so without budget it waits for the next day, and is not skipped. */
  isOnlyChance?: boolean
  /** The owner asked for this very run, so it goes despite a pause. */
  isByHand?: boolean
}

export interface Run {
  id: string
  source: string
  order: Order
  session: string | null
  status: ShownRun['status']
  delivery: 'none' | Letter['state']
  /** Null if a price was unknown. */
  costUsd: number | null
  /** The answer, or why there is none. */
  text: string
  ordered: number
  started: number | null
  ended: number | null
}

export const runsWhere = (store: Store, condition: string, ...values: (string | number)[]): Run[] =>
  store
    .query<Omit<Run, 'order'> & { terms: string }>(`SELECT * FROM runs WHERE ${condition}`, ...values)
    .map(({ terms, ...row }) => ({ ...row, order: JSON.parse(terms) }))

/** Newest first. */
export const historyOf = (store: Store, source: string, most = MOST_KEPT): Run[] =>
  runsWhere(store, 'source = ? ORDER BY rowid DESC LIMIT ?', source, most)

/** Queued or running. */
export const openRunCount = (store: Store, source: string): number =>
  store.query('SELECT 1 FROM runs WHERE source = ? AND ended IS NULL', source).length

export const hasRoom = (store: Store, source: string): boolean => openRunCount(store, source) < MOST_OPEN

/** Returns the run's id, which for a repeated key is the first one's. */
export function orderRun(store: Store, order: Order, now: number): string {
  const { source, key } = order
  return store.atomically(() => {
    const [earlier] = runsWhere(store, 'source = ? AND key = ?', source, key)
    if (earlier) return earlier.id
    if (!hasRoom(store, source)) throw new UserError(`${MOST_OPEN} runs of ${order.title} are waiting already.`)
    const id = crypto.randomUUID()
    const values = [id, source, key, JSON.stringify(order), now]
    store.query('INSERT INTO runs (id, source, key, terms, ordered) VALUES (?, ?, ?, ?, ?)', ...values)
    const newest = 'SELECT rowid FROM runs WHERE source = ?1 ORDER BY rowid DESC LIMIT ?2'
    store.query(
      `DELETE FROM runs WHERE source = ?1 AND ended IS NOT NULL AND rowid NOT IN (${newest})`,
      source,
      MOST_KEPT,
    )
    return id
  })
}

/** The failure that caused each, by source. It is empty where the owner did. */
export const pausesIn = (store: Store): Map<string, string> =>
  new Map(
    store.query<Record<'source' | 'reason', string>>('SELECT * FROM pauses').map((row) => [row.source, row.reason]),
  )

export const pause = (store: Store, source: string, reason: string): void =>
  void store.query('INSERT OR REPLACE INTO pauses VALUES (?, ?)', source, reason)

export const unpause = (store: Store, source: string): void =>
  void store.query('DELETE FROM pauses WHERE source = ?', source)
