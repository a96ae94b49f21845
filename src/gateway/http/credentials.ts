/** Tokens, and the passes that stand for them. Nothing is cached, so a change from another process counts at once. */
import { randomBytes } from 'node:crypto'
import { UserError } from '../../core/errors'
import { digest } from '../../host/digest'
import type { Store } from '../../host/store'
import type { Scope } from '../access'

export const OWNER = 'owner'

export const LIFE_SECONDS = { ticket: 600, cookie: 30 * 24 * 3600, probe: 60 }

/** A probe lets `latigo gateway status` ask for the health, and nothing else. */
type Pass = keyof typeof LIFE_SECONDS
export type Kind = 'token' | Pass

export interface Token {
  name: string
  scope: Scope
  isFromVariable: number
  created: number
}

export const newSecret = (): string => `latigo_${randomBytes(32).toString('base64url')}`

export const tokensIn = (store: Store): Token[] =>
  store.query('SELECT name, scope, isFromVariable, created FROM tokens ORDER BY created')

export function tokenNamed(store: Store, name: string): Token {
  const token = tokensIn(store).find((each) => each.name === name)
  if (token) return token
  throw new UserError(`There is no token named "${name}". To see them: latigo gateway token list`)
}

/** It takes the place of any other of that name. */
export function keepToken(store: Store, { name, scope }: Pick<Token, 'name' | 'scope'>, secret: string): void {
  const hash = digest(secret)
  store.atomically(() => {
    if (holderOf(store, 'token', secret)?.name === name) return
    dropToken(store, name)
    store.query('INSERT OR REPLACE INTO tokens VALUES (?, ?, ?, 0, ?)', hash, name, scope, Date.now())
  })
}

export const dropToken = (store: Store, name: string): void =>
  store.atomically(() => {
    store.query('DELETE FROM passes WHERE token IN (SELECT hash FROM tokens WHERE name = ?)', name)
    store.query('DELETE FROM tokens WHERE name = ?', name)
  })

/** It is looked up by its hash, so the time that this takes tells nothing of a secret. */
export function holderOf(store: Store, kind: Kind, secret: string): Token | undefined {
  if (kind === 'token') return store.query<Token>('SELECT * FROM tokens WHERE hash = ?', digest(secret))[0]
  const sql = 'SELECT t.* FROM passes p JOIN tokens t ON t.hash = p.token WHERE p.hash = ? AND kind = ? AND expires > ?'
  return store.query<Token>(sql, digest(secret), kind, Date.now())[0]
}

export function issuePass(store: Store, kind: Pass, name: string): string {
  const [secret, now] = [newSecret(), Date.now()]
  store.atomically(() => {
    tokenNamed(store, name)
    store.query('DELETE FROM passes WHERE expires <= ?', now)
    const sql = 'INSERT INTO passes SELECT ?, ?, hash, ? FROM tokens WHERE name = ?'
    store.query(sql, digest(secret), kind, now + LIFE_SECONDS[kind] * 1000, name)
  })
  return secret
}

export const dropPass = (store: Store, secret: string): void =>
  void store.query('DELETE FROM passes WHERE hash = ?', digest(secret))

/** The ticket is in the fragment, which a browser sends to no server and no proxy. */
export const newLink = (store: Store, page: string, name: string): string =>
  `${page}/#ticket=${issuePass(store, 'ticket', name)}`
