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

/** A persona is stored to keep a prompt's cache warm. A session without one reads the files again. */
const FORGET_PERSONAS = `DELETE FROM personas WHERE session NOT IN (
  SELECT session FROM inbox JOIN conversations USING (session) WHERE result IS NULL OR terms ->> 'isUnattended' IS NULL)`

export function startHousekeeping({ store }: Gateway): Part {
  let due = 0
  return {
    tick() {
      if (Date.now() < due) return
      due = Date.now() + HOUR_MS
      store.atomically(() => {
        for (const sql of SWEEPS) store.query(sql, Date.now() - KEPT_MS)
        store.query(FORGET_PERSONAS)
      })
    },
  }
}
