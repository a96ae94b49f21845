/** Types whatever went wrong with a request, once, so that nothing later has to read an error's words. */
import { codeOf, messageOf } from '../core/errors'
import type { Failure, FailureKind } from '../core/model'
import { clip, formatDuration } from '../core/text'
import type { Connection } from './endpoint'
import { Silence } from './http'

/** An error that the server itself reported, with a status or inside a stream. */
export interface ServerError {
  status: number | undefined
  /** Its type and code, whichever it gave. */
  labels: unknown[]
  message: string
  headers: Headers | undefined
}

const STATUSES: Record<number, FailureKind> = {
  401: 'auth',
  402: 'quota',
  403: 'auth',
  404: 'not_found',
  408: 'network',
  409: 'overloaded',
  413: 'overflow',
  429: 'rate_limit',
}

function kindOf({ status, labels, message }: ServerError): FailureKind {
  const words = `${labels.join(' ')} ${message}`
  if (/insufficient_quota|spend_limit_reached|billing_error|credit balance/.test(words)) return 'quota'
  if (status === 429 || /rate_limit/.test(words)) return 'rate_limit'
  if (/prompt is too long|input is too long|exceed_context_size|context.(length|window)/i.test(words)) return 'overflow'
  if (/model_not_found/.test(words)) return 'not_found'
  if (status === undefined) return /invalid_request/.test(words) ? 'bad_request' : 'overloaded'
  return STATUSES[status] ?? (status >= 500 ? 'overloaded' : 'bad_request')
}

function culpritOf({ status, labels, message }: ServerError, kind: FailureKind): Failure['culprit'] {
  // llama.cpp answers 500 when a text model is sent an image.
  if (kind !== 'bad_request' && status !== 413 && status !== 500) return undefined
  if (/bound to a different conversation|invalid `?signature|thinking.*cannot be modified/i.test(message))
    return 'thinking'
  return status === 413 || /image|multimodal/i.test(`${labels.join(' ')} ${message}`) ? 'image' : undefined
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const [milliseconds, after] = [headers?.get('retry-after-ms'), headers?.get('retry-after')]
  const waits = [Number(milliseconds || NaN), Number(after || NaN) * 1000, Date.parse(after ?? '') - Date.now()]
  const wait = waits.find(Number.isFinite)
  return wait === undefined ? undefined : Math.max(wait, 0)
}

const hostOf = ({ endpoint }: Connection) => new URL(endpoint.baseUrl).host

export function serverFailure(error: ServerError, connection: Connection): Failure {
  const { model, endpoint } = connection
  const [type, wait] = [kindOf(error), retryAfterMs(error.headers)]
  const culprit = culpritOf(error, type)
  const advice: Partial<Record<FailureKind, string>> = {
    auth: `Check the key in ${endpoint.keyVariable}.`,
    quota: 'The account is out of credit or over its spending limit.',
    not_found: `Check the model name "${model.name}"${endpoint.isOfficial ? '' : ` and ${endpoint.urlVariable}`}.`,
    overflow: "The conversation does not fit the model's context window. Start a new session, or use a larger window.",
    ...(wait && wait >= 1000 && { rate_limit: `It asks for a wait of ${formatDuration(wait)}.` }),
  }
  // A proxy's error is often a whole web page, and some servers echo the key.
  let said = /<html|<!doctype/i.test(error.message) ? error.message.replace(/<[^>]*>/g, ' ') : error.message
  for (const key of [endpoint.apiKey, endpoint.authToken])
    if (key && key.length >= 12) said = said.replaceAll(key, '[key]')
  said = clip(said.replace(/\s+/g, ' ').trim(), 500).replace(/([^.!?…])$/, '$1.')
  return {
    kind: 'failure',
    type,
    message:
      `${hostOf(connection)} answered ${error.status ?? 'with an error'}: ${said} ${advice[type] ?? ''}`.trimEnd(),
    ...(error.status !== undefined && { status: error.status }),
    ...(wait !== undefined && { retryAfterMs: wait }),
    ...(culprit && { culprit }),
  }
}

export const brokenStream = (connection: Connection, cause = 'it ended before it was complete'): Failure => ({
  kind: 'failure',
  type: 'broken_stream',
  message: `The reply from ${hostOf(connection)} broke off: ${cause}.`,
})

const causesOf = (error: unknown): unknown[] =>
  error instanceof Error && error.cause ? [error, ...causesOf(error.cause)] : [error]

/** For an error with no word from the server in it. `hasAnswered` is whether its headers had arrived. */
export function transportFailure(error: unknown, connection: Connection, hasAnswered: boolean): Failure {
  const causes = causesOf(error)
  const silence = causes.find((cause) => cause instanceof Silence)
  const root = silence ?? causes.at(-1)
  const code = codeOf(root) ?? ''
  const failure = (type: FailureKind, cause: string): Failure => ({
    kind: 'failure',
    type,
    message: `The request to ${hostOf(connection)} failed: ${cause}.`,
  })
  const cause = code === 'ECONNRESET' ? 'the connection was closed' : messageOf(root).replace(/\.$/, '')
  if (silence?.phase === 'first_byte') return failure('network', cause)
  if (hasAnswered) return brokenStream(connection, cause)
  if (/CERT|TLS|SSL|SIGNATURE/.test(code))
    return failure(
      'bad_request',
      `${cause}. If your network has its own certificate authority, name its file in NODE_EXTRA_CA_CERTS`,
    )
  if (/Refused|REFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|FailedToOpenSocket/.test(code))
    return failure(
      'unreachable',
      `nothing answers there (${code}). Check the network, any proxy, and ${connection.endpoint.urlVariable}`,
    )
  return failure('network', cause)
}
