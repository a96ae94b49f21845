/** What would let a process into the work board's database. */
import { unescape as decoded } from 'node:querystring'
import type { Env } from '../core/env'
import { isWorthMasking } from '../core/mask'

const ADDRESS = 'LATIGO_DATABASE_URL'
/** Named even if they are not set, since the shell's start-up files may set them. */
const CREDENTIALS = ['PGUSER', 'PGPASSWORD', 'PGPASSFILE', 'PGSSLKEY', 'PGSSLPASSWORD', 'PGSERVICE', 'PGSERVICEFILE']

/** Without a shared board, PostgreSQL's own variables are the project's. */
export const boardVariables = (env: Env): string[] =>
  env[ADDRESS] ? [ADDRESS, ...CREDENTIALS, ...Object.keys(env).filter((name) => /^PG[A-Z]+$/.test(name))] : [ADDRESS]

/** Each text to mask, with its variable. A short password may be a common word, so it is masked only in its setting. */
export function boardSecrets(env: Env): [string, string][] {
  const address = env[ADDRESS]
  if (!address) return []
  const inAddress = [/^[^/]*\/\/[^:/]*:([^/?]+)@/, /[?&](?:ssl)?password=([^&]+)/].map(
    (form) => form.exec(address)?.[1],
  )
  const found = [
    ...inAddress.flatMap((word = '') => [word, decoded(word)]).map((word) => [word, ADDRESS] as const),
    ...['PGPASSWORD', 'PGSSLPASSWORD'].map((name) => [env[name], name] as const),
  ]
  return found.flatMap(([word, name]) => {
    if (!word) return []
    const texts = isWorthMasking(word) ? [word] : [`:${word}@`, `password=${word}`, `PASSWORD=${word}`]
    return texts.map((text): [string, string] => [text, name])
  })
}
