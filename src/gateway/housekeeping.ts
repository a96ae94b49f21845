/** Forgets what is finished and old, so that the database stays small. Sessions, and what is undelivered, stay. */
import type { Gateway, Part } from './ports'

const HOUR_MS = 3600_000
/** Far longer than any service goes on repeating a message. */
const KEPT_MS = 30 * 24 * HOUR_MS

const SWEEPS = [
  'DELETE FROM inbox WHERE result IS NOT NULL AND received < ?',
  "DELETE FROM outbox WHERE state = 'delivered' AND posted < ?",
  'DELETE FROM approvals WHERE expires < ?',
  'DELETE FROM alerts WHERE time < ?',
]

export function startHousekeeping({ store }: Gateway): Part {
  let due = 0
  return {
    health: () => [],
    tick() {
      if (Date.now() < due) return
      due = Date.now() + HOUR_MS
      store.atomically(() => SWEEPS.map((sql) => store.query(sql, Date.now() - KEPT_MS)))
    },
  }
}
