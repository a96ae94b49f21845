/** `latigo gateway pair`. It works on the database, so the gateway need not be running. */
import type { Env } from '../../core/env'
import { UserError } from '../../core/errors'
import { escaped } from '../../core/inert'
import { openDatabase } from '../database'
import { createBus } from '../news'
import { openOutbox } from '../outbox'
import { approvePairing, listPairings, type Pairing, revokePairing } from './pairing'

const described = ({ account, id, name }: Pairing) => escaped(`${account}:${id} ${JSON.stringify(name)}`)

/** Returns the lines to print. */
export function pair(env: Env, code: string | undefined, revoked: string | undefined): string[] {
  if (code !== undefined && revoked !== undefined) throw new UserError('Give a code or --revoke, not both.')
  using store = openDatabase(env)
  const unheard = createBus(() => {})
  const register = { store, outbox: openOutbox(store, unheard) }
  if (revoked !== undefined) {
    const [account = '', ...id] = revoked.trim().split(':')
    const ended = revokePairing(register, account, id.join(':'))
    if (!ended) throw new UserError(`${revoked} is not paired. Give ACCOUNT:ID as latigo gateway pair lists it.`)
    return [`Revoked ${described(ended)}.`]
  }
  if (code !== undefined) {
    const paired = approvePairing(register, code)
    if (!paired) throw new UserError(`No request has the code ${code}. A code lasts an hour, and works once.`)
    return [`Paired ${described(paired)}. They can write in private, and cannot approve anything.`]
  }
  const lines = listPairings(register).map((each) => `${(each.code ?? 'paired').padEnd(8)}  ${described(each)}`)
  return lines.length > 0 ? lines : ['Nobody is paired, and nobody has asked.']
}
