/** Scheduled prompts. Nothing here reads the clock or sets a timer: whoever holds the store asks what is due. */
import { randomBytes } from 'node:crypto'
import { UserError } from '../core/errors'
import { isBlank } from '../core/text'
import { IN_MEMORY } from '../host/sqlite'
import { openStore, type Store } from '../host/store'
import { JOBS_SCHEMA } from './schema'
import { localZone, nextTime, type Timing } from './timing'

const LONGEST_PROMPT = 20_000
const MOST_JOBS = 500

export interface Job<Terms = unknown> extends Timing {
  id: string
  prompt: string
  isRecurring: boolean
  /** Null once it has no time left. */
  next: number | null
  /** Its holder's, and stored as JSON. */
  terms: Terms
}

export interface Wish {
  cron: string
  prompt: string
  timeZone?: string | undefined
  isRecurring?: boolean | undefined
}

export interface Jobs<Terms = unknown> {
  add(wish: Wish, terms: Terms, now: number): Job<Terms>
  /** Oldest first. */
  all(): Job<Terms>[]
  get(id: string): Job<Terms> | undefined
  remove(id: string): void
  /** The longest overdue first. */
  due(now: number): Job<Terms>[]
  /** Moves it past `now`, so that all the times that it has missed count as one. */
  advance(job: Job<Terms>, now: number): void
  /** Makes it due. */
  hasten(id: string, now: number): void
}

type Row = Omit<Job, 'isRecurring' | 'terms'> & { isRecurring: number; terms: string }

export const storeInMemory = (): Store =>
  openStore(IN_MEMORY, { title: 'The list of loops', without: 'none', migrations: [JOBS_SCHEMA] })

export function openJobs<Terms>(store: Store): Jobs<Terms> {
  const select = (rest: string, ...values: (string | number)[]): Job<Terms>[] =>
    store
      .query<Row>(`SELECT * FROM jobs ${rest}`, ...values)
      .map((row) => ({ ...row, isRecurring: !!row.isRecurring, terms: JSON.parse(row.terms) }))

  return {
    add({ prompt, timeZone = localZone(), isRecurring: mayRecur = true, ...wish }, terms, now) {
      const timing = { cron: wish.cron.trim(), timeZone }
      const next = nextTime(timing, now)
      if (next === null) throw new UserError(`The schedule "${timing.cron}" names no time in the future.`)
      if (isBlank(prompt)) throw new UserError('The prompt is empty.')
      if (prompt.length > LONGEST_PROMPT)
        throw new UserError(`The prompt has ${prompt.length} characters, and the limit is ${LONGEST_PROMPT}.`)
      if (store.query('SELECT 1 FROM jobs WHERE next IS NOT NULL').length >= MOST_JOBS)
        throw new UserError(`There are ${MOST_JOBS} jobs already. Delete one first.`)
      const id = randomBytes(4).toString('hex')
      const isRecurring = mayRecur && nextTime(timing, next) !== null
      const values = [id, timing.cron, timeZone, prompt, Number(isRecurring), next, JSON.stringify(terms)]
      store.query('INSERT INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?)', ...values)
      return { id, ...timing, prompt, isRecurring, next, terms }
    },
    all: () => select('ORDER BY rowid'),
    get: (id) => select('WHERE id = ?', id)[0],
    remove: (id) => void store.query('DELETE FROM jobs WHERE id = ?', id),
    due: (now) => select('WHERE next <= ? ORDER BY next', now),
    hasten: (id, now) => void store.query('UPDATE jobs SET next = ? WHERE id = ?', now, id),
    advance: (job, now) =>
      void store.query('UPDATE jobs SET next = ? WHERE id = ?', job.isRecurring ? nextTime(job, now) : null, job.id),
  }
}
