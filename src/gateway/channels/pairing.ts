/** A stranger's request to be let in. Once approved, they may write in private, and no more than that. */
import { randomInt } from 'node:crypto'
import { clip } from '../../core/text'
import type { Person } from '../access'
import type { Gateway } from '../ports'

/** None that is easily taken for another. */
const ALPHABET = 'ABCDEFGHJKLMNPQRSTUVWXYZ23456789'
const CODE_LENGTH = 8
const VALID_MS = 3600_000
const MOST_PENDING = 3

export interface Pairing extends Person {
  name: string
  chat: string
  /** Null once it is approved. */
  code: string | null
  time: number
}

export type Register = Pick<Gateway, 'store' | 'outbox'>

export const listPairings = ({ store }: Pick<Register, 'store'>): Pairing[] =>
  store.query('SELECT * FROM pairings WHERE code IS NULL OR time > ? ORDER BY time', Date.now() - VALID_MS)

/** Returns what the stranger is told. Asking again neither changes their code nor makes it last longer. */
export function requestPairing(
  { store }: Register,
  { service, account, id, name, chat }: Omit<Pairing, 'code' | 'time'>,
) {
  const code = store.atomically(() => {
    store.query('DELETE FROM pairings WHERE code IS NOT NULL AND time <= ?', Date.now() - VALID_MS)
    const sql = 'SELECT * FROM pairings WHERE service = ? AND account = ? AND code IS NOT NULL'
    const pending = store.query<Pairing>(sql, service, account)
    const own = pending.find((each) => each.id === id)
    if (own || pending.length >= MOST_PENDING) return own?.code
    const fresh = Array.from({ length: CODE_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('')
    const values = [service, account, id, clip(name, 80), chat, fresh, Date.now()]
    store.query('INSERT INTO pairings VALUES (?, ?, ?, ?, ?, ?, ?)', ...values)
    return fresh
  })
  return code
    ? `To be let in, ask its owner to run \`latigo gateway pair ${code}\` within the hour.`
    : 'Too many requests are waiting for its owner. Try again in an hour.'
}

export const approvePairing = ({ store, outbox }: Register, given: string): Pairing | undefined =>
  store.atomically(() => {
    const [code, now] = [given.trim().toUpperCase(), Date.now()]
    const sql = 'UPDATE pairings SET code = NULL, time = ? WHERE code = ? AND time > ? RETURNING *'
    const [pairing] = store.query<Pairing>(sql, now, code, now - VALID_MS)
    const text = 'The owner has let you in. Send your message again.'
    if (pairing) outbox.post(`paired/${code}`, { account: pairing.account, chat: pairing.chat }, { text })
    return pairing
  })

/** A request, or one that was approved. */
export const revokePairing = ({ store }: Register, account: string, id: string): Pairing | undefined =>
  store.query<Pairing>('DELETE FROM pairings WHERE account = ? AND id = ? RETURNING *', account, id)[0]
