/** Messages for agents. Each is on disk before its sender is told so, and stays open until its turn has ended. */
import type { Origin, Outcome } from '../core/entry'
import { UserError } from '../core/errors'
import { NOTHING_DONE, type Receipt } from '../core/receipt'
import { isBlank } from '../core/text'
import type { Store } from '../host/store'
import type { Bus } from './news'

const LONGEST_TEXT = 200_000
const MOST_OPEN = 100

export interface Mail {
  /** Its prompt has this `uuid` in the session's log. A stand-in has the `id` of its turn's first entry. */
  id: string
  session: string
  origin: Origin
  text: string
  /** Their paths. */
  images: string[]
  /** `handed` is written before the session gets it, so only those need be looked for after a crash. */
  state: 'waiting' | 'handed' | 'done'
  /** How often its turn has been taken up again since the model last replied. */
  resumes: number
  /** At the model's last reply, a job or a child was running, which its result has to wait for. */
  awaitsBackground: boolean
  result: Result | null
}

export interface Result {
  /** The agent's last words. */
  text: string
  outcome: Outcome
  receipt: Receipt
}

/** For mail that is stopped with no turn to give it a result. */
export const INTERRUPTED: Result = {
  text: '',
  outcome: { reason: 'interrupted', during: 'sampling' },
  receipt: NOTHING_DONE,
}

export interface Inbox {
  /** `key` is the sender's name for it. A repeat is not stored, and gets the first one back. */
  accept(given: Pick<Mail, 'session' | 'origin' | 'text'> & { images?: string[]; key?: string | undefined }): Mail
  /** For a turn that a job or a child has started. Only with open mail is a turn taken up after a restart. */
  standIn(session: string, entry: string): Mail | undefined
  get(id: string): Mail | undefined
  find(key: string): Mail | undefined
  /** Oldest first. */
  openIn(session: string): Mail[]
  /** The sessions that have open mail, by their oldest. */
  busySessions(): string[]
  hand(mail: Mail): void
  /** Counts one more, or with `false` starts the count again. */
  noteResume(session: string, isAnother: boolean): void
  noteBackground(session: string, isAwaited: boolean): void
  settle(mails: readonly Mail[], result: Result): void
}

type Row = Omit<Mail, 'images' | 'awaitsBackground' | 'result'> & {
  images: string
  awaitsBackground: number
  result: string | null
}

export function openInbox(store: Store, bus: Bus): Inbox {
  const where = (condition: string, value: string | null): Mail[] =>
    store
      .query<Row>(
        `SELECT id, session, origin, text, images, state, resumes, awaits_background AS awaitsBackground, result
         FROM inbox WHERE ${condition} ORDER BY rowid`,
        value,
      )
      .map((row) => ({
        ...row,
        images: JSON.parse(row.images),
        awaitsBackground: !!row.awaitsBackground,
        result: JSON.parse(row.result ?? 'null'),
      }))
  const openIn = (session: string) => where('session = ? AND result IS NULL', session)

  return {
    accept({ session, origin, text, images = [], key = null }) {
      const [earlier] = where('key = ?', key)
      if (earlier) return earlier
      if (isBlank(text) && images.length === 0) throw new UserError('The message is empty.')
      if (text.length > LONGEST_TEXT)
        throw new UserError(`The message has ${text.length} characters, and the limit is ${LONGEST_TEXT}.`)
      if (openIn(session).length >= MOST_OPEN)
        throw new UserError(`${MOST_OPEN} messages are waiting in this session already. Send it again later.`)
      const id = crypto.randomUUID()
      store.query(
        'INSERT INTO inbox (id, key, session, origin, text, images, received) VALUES (?, ?, ?, ?, ?, ?, ?)',
        ...[id, key, session, origin, text, JSON.stringify(images), Date.now()],
      )
      const mail: Mail = {
        id,
        session,
        origin,
        text,
        images,
        state: 'waiting',
        resumes: 0,
        awaitsBackground: false,
        result: null,
      }
      bus.tell({ type: 'accepted', mail })
      return mail
    },
    standIn(session, entry) {
      const latest = 'SELECT origin FROM inbox WHERE session = ?2 AND result IS NOT NULL ORDER BY rowid DESC LIMIT 1'
      store.query(
        `INSERT INTO inbox (id, session, origin, text, images, state, received)
         VALUES (?1, ?2, coalesce((${latest}), 'agent'), '', '[]', 'handed', ?3)`,
        ...[entry, session, Date.now()],
      )
      return where('id = ?', entry)[0]
    },
    get: (id) => where('id = ?', id)[0],
    find: (key) => where('key = ?', key)[0],
    openIn,
    busySessions: () =>
      store
        .query<Row>('SELECT session FROM inbox WHERE result IS NULL GROUP BY session ORDER BY min(rowid)')
        .map(({ session }) => session),
    hand: ({ id }) => void store.query("UPDATE inbox SET state = 'handed' WHERE id = ? AND result IS NULL", id),
    noteResume: (session, isAnother) =>
      void store.query(
        'UPDATE inbox SET resumes = (resumes + 1) * ? WHERE session = ? AND result IS NULL',
        Number(isAnother),
        session,
      ),
    noteBackground: (session, isAwaited) =>
      void store.query(
        'UPDATE inbox SET awaits_background = ?1 WHERE session = ?2 AND result IS NULL AND awaits_background != ?1',
        Number(isAwaited),
        session,
      ),
    settle: (mails, result) =>
      store.atomically(() => {
        for (const mail of mails) {
          const sql = "UPDATE inbox SET state = 'done', result = ? WHERE id = ? AND result IS NULL RETURNING id"
          if (store.query(sql, JSON.stringify(result), mail.id).length > 0) bus.tell({ type: 'settled', mail, result })
        }
      }),
  }
}
