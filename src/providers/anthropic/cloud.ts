/** What Bedrock and Vertex share: a client of the SDK, credentials that a library finds, and errors of the cloud's own. */
import { APIConnectionError, type BaseAnthropic } from '@anthropic-ai/sdk'
import { isObject } from '../../core/content'
import type { Env } from '../../core/env'
import { codeOf, messageOf } from '../../core/errors'
import type { Failure, FailureKind } from '../../core/model'
import { unlessAborted } from '../../host/abort'
import type { Connection } from '../endpoint'
import { causesOf, quote, serverFailure } from '../failure'
import { NO_SDK_TIMEOUT, watchedFetch } from '../http'
import { wordsOf } from '../server-error'
import { serverErrorOf } from './errors'
import { customHeaders, extraHeaders } from './headers'
import type { Send } from './messages'

export const clientOptions = (connection: Connection) =>
  ({
    baseURL: connection.endpoint.baseUrl,
    defaultHeaders: {
      // The SDK reads the process's own variable by itself, and would send it to any provider. Null removes a header.
      ...Object.fromEntries(customHeaders(process.env).map(([name]) => [name, null])),
      ...extraHeaders(connection),
    },
    fetch: watchedFetch(connection.timeouts),
    maxRetries: 0,
    timeout: NO_SDK_TIMEOUT,
    streamIdleTimeout: null,
    openTelemetry: false,
    logLevel: 'off',
  }) as const

/**
 * Not `messages.create`, which prints a warning of its own at every step for a model that is being retired.
 * The signal does not reach a cloud's search for credentials, which may be waiting for a browser.
 */
export const sendThrough =
  (client: BaseAnthropic): Send =>
  (body, signal) =>
    unlessAborted(client.post('/v1/messages', { body, stream: body.stream, signal }), signal)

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
