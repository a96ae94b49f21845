/** What Bedrock and Vertex share: credentials that a library finds, and errors of the cloud's own. */
import { APIConnectionError } from '@anthropic-ai/sdk'
import { isObject } from '../../core/content'
import type { Env } from '../../core/env'
import { codeOf, messageOf } from '../../core/errors'
import type { Failure, FailureKind } from '../../core/model'
import type { Connection } from '../endpoint'
import { causesOf, quote, serverFailure } from '../failure'
import { wordsOf } from '../server-error'
import { serverErrorOf } from './errors'

/** The credential libraries read the process's own environment, so these hold for every session in it. */
export function exportVariables(env: Env, names: RegExp): void {
  for (const [name, value] of Object.entries(env))
    if (names.test(name) && value !== process.env[name]) process.env[name] = value
}

/** What an error's status, labels and message say, what that means, and the next step. */
export type Diagnosis = [said: RegExp, type: FailureKind, advice: string]

interface Cloud {
  /** Whose credentials they are. */
  vendor: string
  howToLogIn: string
  /** The first that matches counts. */
  diagnoses: Diagnosis[]
}

/** A token service that is down or out of reach says nothing about the credentials. */
const isPassing = (cause: unknown): boolean =>
  /Refused|REFUSED|RESET|TIMEDOUT|ENOTFOUND|EAI_AGAIN|UNREACH|FailedToOpenSocket/.test(codeOf(cause) ?? '') ||
  (isObject(cause) && (Number(cause.status) >= 500 || cause.$fault === 'server'))

export function cloudFailure(error: unknown, cloud: Cloud, connection: Connection): Failure | undefined {
  // Only by its words does either SDK tell this from a failure to reach the model.
  if (error instanceof APIConnectionError && /credentials/.test(error.message)) {
    const message = `Could not get ${cloud.vendor} credentials: ${quote(messageOf(error.cause), connection)}`
    return causesOf(error).some(isPassing)
      ? { kind: 'failure', type: 'network', message }
      : { kind: 'failure', type: 'auth', message: `${message} ${cloud.howToLogIn}` }
  }
  const said = serverErrorOf(error)
  const found = said && cloud.diagnoses.find(([pattern]) => pattern.test(`${said.status} ${wordsOf(said)}`))
  return found && serverFailure({ ...said, known: { type: found[1], advice: found[2] } }, connection)
}
