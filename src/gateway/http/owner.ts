/** The owner's token: the variable's, or else one that is kept in a file. There is no running without one. */

import { existsSync, readFileSync } from 'node:fs'
import { type Env, variable } from '../../core/env'
import { writeAtomically } from '../../host/write-file'
import { gatewayPath } from '../database'
import type { Gateway } from '../ports'
import { TOKEN_VARIABLE } from '../secrets'
import { keepToken, newSecret, OWNER } from './credentials'

const SHORTEST_SAFE = 24

const fileOf = (env: Env) => gatewayPath(env, 'token')

export const saveOwnersToken = (env: Env, secret: string): void => writeAtomically(fileOf(env), `${secret}\n`)

const savedToken = (env: Env) => (existsSync(fileOf(env)) ? readFileSync(fileOf(env), 'utf8').trim() : '')

/** Returns what keeps it among the secrets after a rotation. */
export function adoptOwnersToken({ env, store, config, say, warn }: Gateway): () => void {
  const given = variable(env, TOKEN_VARIABLE)
  if (!given && !savedToken(env)) saveOwnersToken(env, newSecret())
  const secret = given ?? savedToken(env)
  store.atomically(() => {
    keepToken(store, { name: OWNER, scope: 'admin' }, secret)
    store.query('UPDATE tokens SET isFromVariable = ? WHERE name = ?', Number(!!given), OWNER)
  })
  config.secrets[TOKEN_VARIABLE] = secret
  if (secret.length < SHORTEST_SAFE)
    warn(
      `The token in ${given ? TOKEN_VARIABLE : fileOf(env)} is short, and whoever guesses it can run commands as you. Use ${SHORTEST_SAFE} random characters or more.`,
    )
  if (!given) say(`The API's token is in ${fileOf(env)}`)
  return () => {
    if (!given) config.secrets[TOKEN_VARIABLE] = savedToken(env) || secret
  }
}
