/** What `latigo gateway link`, `token` and `status` do. Whoever can open the database is the owner. */

import type { Env } from '../../core/env'
import { messageOf, UserError } from '../../core/errors'
import type { Store } from '../../host/store'
import { SCOPES } from '../access'
import { isRunning, openDatabase } from '../database'
import { TOKEN_VARIABLE } from '../secrets'
import { dropToken, issuePass, keepToken, newLink, newSecret, OWNER, tokenNamed, tokensIn } from './credentials'
import { saveOwnersToken } from './owner'
import { Health } from './shapes'
import { iso } from './views'

const PATIENCE_MS = 10_000
const NOT_RUNNING = 'No gateway is running. To start one: latigo gateway'

function withStore<Result>(env: Env, work: (store: Store) => Result): Result {
  using store = openDatabase(env)
  return store.atomically(() => work(store))
}

function listenerIn(store: Store) {
  const [listener] = store.query<{ address: string; page: string }>('SELECT address, page FROM listener')
  if (listener) return listener
  throw new UserError('The gateway is still starting.')
}

export function link(env: Env, name = OWNER): string {
  if (!isRunning(env)) throw new UserError(NOT_RUNNING)
  return withStore(env, (store) => newLink(store, listenerIn(store).page, name))
}

/** It asks the daemon itself, so one that is stuck does not pass for well. */
export async function status(env: Env): Promise<Health & { isRunning: boolean }> {
  const unwell = (detail: string) => ({ isWell: false, parts: [{ part: 'gateway', isWell: false, detail }] })
  if (!isRunning(env)) return { isRunning: false, ...unwell(NOT_RUNNING) }
  try {
    const [{ address }, probe] = withStore(
      env,
      (store) => [listenerIn(store), issuePass(store, 'probe', OWNER)] as const,
    )
    const response = await fetch(`${address}/api/health`, {
      headers: { authorization: `Bearer ${probe}` },
      signal: AbortSignal.timeout(PATIENCE_MS),
      proxy: false,
    })
    if (!response.ok) throw new Error(`HTTP ${response.status}, ${await response.text()}`)
    return { isRunning: true, ...Health.parse(await response.json()) }
  } catch (error) {
    return { isRunning: true, ...unwell(`It is running, and does not answer: ${messageOf(error)}`) }
  }
}

export const listTokens = (env: Env) =>
  withStore(env, tokensIn).map(({ name, scope, created }) => ({ name, scope, created: iso(created) }))

export function createToken(env: Env, name: string, wanted: string): string {
  const scope = SCOPES.find((each) => each === wanted)
  if (!scope) throw new UserError(`There is no scope "${wanted}". The scopes are: ${SCOPES.join(', ')}.`)
  if (!/^[\p{L}\p{N}_-]{1,64}$/u.test(name)) throw new UserError('A name takes up to 64 letters, digits, - and _.')
  return withStore(env, (store) => {
    if (name === OWNER || tokensIn(store).some((token) => token.name === name))
      throw new UserError(`The name "${name}" is taken. For a new secret: latigo gateway token rotate ${name}`)
    const secret = newSecret()
    keepToken(store, { name, scope }, secret)
    return secret
  })
}

export const rotateToken = (env: Env, name: string): string =>
  withStore(env, (store) => {
    const [token, secret] = [tokenNamed(store, name), newSecret()]
    if (token.isFromVariable)
      throw new UserError(`That token comes from ${TOKEN_VARIABLE}. Change the variable, and restart the gateway.`)
    keepToken(store, token, secret)
    if (name === OWNER) saveOwnersToken(env, secret)
    return secret
  })

export function revokeToken(env: Env, name: string): void {
  if (name === OWNER)
    throw new UserError(`The owner always has a token. To replace it: latigo gateway token rotate ${OWNER}`)
  withStore(env, (store) => dropToken(store, tokenNamed(store, name).name))
}
