/** Types whatever went wrong with a request, once, so that nothing later has to read an error's words. */
import { isObject } from '../core/content'
import { codeOf, messageOf } from '../core/errors'
import type { Failure, FailureKind } from '../core/model'
import { clip, formatDuration } from '../core/text'
import { addressAdvice, adviceFor, textModeAdvice } from './advice'
import type { Connection } from './endpoint'
import { Oversize, Silence } from './http'
import { culpritOf, kindOf, NO_TOOLS, retryAfterMs, type ServerError, sizesIn, TOO_MANY_IMAGES } from './server-error'

const hostOf = ({ endpoint }: Connection) => new URL(endpoint.baseUrl).host

/** A server's words as one sentence. A proxy's error is often a whole web page, and some servers echo the key. */
export function quote(message: string, { endpoint }: Connection): string {
  const isPage = /<html|<!doctype/i.test(message)
  let said = isPage ? message.slice(0, 100_000).replace(/<(style|script)\b.*?(<\/\1>|$)|<[^<>]*>/gis, ' ') : message
  for (const key of [endpoint.apiKey, endpoint.authToken])
    if (key && key.length >= 12) said = said.replaceAll(key, '[key]')
  return clip(said.replace(/\s+/g, ' ').trim() || 'no reason given', 500).replace(/([^.!?…])$/, '$1.')
}

function nextStep(error: ServerError, type: FailureKind, connection: Connection): string | undefined {
  const location = String(error.status).startsWith('3') && error.headers?.get('location')
  if (location)
    return `It redirects to ${quote(location, connection)} Latigo does not take a key there; if that server is right, correct ${connection.endpoint.urlSource}.`
  if (NO_TOOLS.test(error.message)) return textModeAdvice(connection.model)
  if ((type === 'bad_request' || type === 'overflow') && /max_?(completion_|output_?)?tokens/i.test(error.message))
    return 'Set LATIGO_MAX_OUTPUT_TOKENS to a number that the server accepts.'
  return TOO_MANY_IMAGES.test(error.message) ? undefined : adviceFor(type, error.status, connection)
}

const NO_MEMORY = /requires more system memory|out of memory|(unable|failed) to allocate|insufficient system resources/i

/** A hosted provider has other machines to try, but the user's own will have no more memory the next time. */
const memoryFault = ({ message }: ServerError, { endpoint }: Connection): ServerError['known'] =>
  endpoint.isLocal && NO_MEMORY.test(message)
    ? { type: 'bad_request', advice: 'Close other programs, or choose a smaller model or window.' }
    : undefined

export function serverFailure(error: ServerError, connection: Connection): Failure {
  const told = { ...error.known, ...memoryFault(error, connection) }
  const { type = kindOf(error), retryAfterMs: wait = retryAfterMs(error.headers), ...known } = told
  const { culprit = culpritOf(error, type), advice = nextStep(error, type, connection) } = known
  const waiting = type === 'rate_limit' && wait && wait >= 1000 ? `It asks for a wait of ${formatDuration(wait)}.` : ''
  const answer = `${hostOf(connection)} answered ${error.status ?? 'with an error'}: ${quote(error.message, connection)}`
  return {
    kind: 'failure',
    type,
    message: [answer, waiting, advice].filter(Boolean).join(' '),
    ...(error.status !== undefined && { status: error.status }),
    ...(wait !== undefined && { retryAfterMs: wait }),
    ...(culprit && { culprit }),
    ...(type === 'overflow' && { overflow: sizesIn(error.message) }),
  }
}

/** For a 200 whose body is no reply: a gateway's error, or a login page, or some other site altogether. */
export function notAReply(body: unknown, connection: Connection): Failure {
  const asText = (value: unknown) => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''))
  if (body === undefined || body === '') return brokenStream(connection, 'it was empty')
  const error = isObject(body) && body.error
  if (isObject(error)) {
    const [labels, message] = [[error.type, error.code], asText(error.message ?? error)]
    return serverFailure({ status: undefined, labels, message, headers: undefined }, connection)
  }
  return {
    kind: 'failure',
    type: 'unreachable',
    message: `${hostOf(connection)} did not answer as a model does: ${quote(asText(body), connection)} Check ${connection.endpoint.urlSource}.`,
  }
}

export const brokenStream = (connection: Connection, cause = 'it ended before it was complete'): Failure => ({
  kind: 'failure',
  type: 'broken_stream',
  message: `The reply from ${hostOf(connection)} broke off: ${cause}.`,
})

export const WRONG_FORM = 'it does not have the form that the API requires'

export const causesOf = (error: unknown): unknown[] =>
  error instanceof Error && error.cause ? [error, ...causesOf(error.cause)] : [error]

/** For an error with no word from the server in it. `hasAnswered` is whether its headers had arrived. */
export function transportFailure(error: unknown, connection: Connection, hasAnswered: boolean): Failure {
  const causes = causesOf(error)
  const silence = causes.find((cause) => cause instanceof Silence)
  const { firstByteMs, stallMs } = connection.timeouts
  const root = causes.at(-1)
  const code = codeOf(root) ?? ''
  const failure = (type: FailureKind, cause: string): Failure => ({
    kind: 'failure',
    type,
    message: `The request to ${hostOf(connection)} failed: ${cause}.`,
  })
  const cause = code === 'ECONNRESET' ? 'the connection was closed' : messageOf(root).replace(/\.$/, '')
  if (silence?.phase === 'first_byte')
    return failure('network', `no reply began within ${formatDuration(firstByteMs)} (API_TIMEOUT_MS)`)
  if (silence)
    return brokenStream(connection, `it went silent for ${formatDuration(stallMs)} (LATIGO_STALL_TIMEOUT_MS)`)
  // Not tried again: a server that does this would do it each time.
  if (root instanceof Oversize) return failure('bad_request', cause)
  if (root instanceof SyntaxError) return brokenStream(connection, 'it was incomplete, or not valid JSON')
  // The network's errors have a code. This one comes from reading a value of the wrong type.
  if (hasAnswered && root instanceof TypeError && !code) return brokenStream(connection, WRONG_FORM)
  if (hasAnswered) return brokenStream(connection, cause)
  // A refused tunnel carries the proxy's own status, and a 4xx will not pass with time.
  if (isObject(root) && /^4\d\d$/.test(String(root.status)))
    return failure('bad_request', `${cause}. Check the proxy and its login`)
  if (/CERT|TLS|SSL|SIGNATURE/.test(code))
    return failure(
      'bad_request',
      `${cause}. If your network has its own certificate authority, name its file in NODE_EXTRA_CA_CERTS`,
    )
  if (/Refused|REFUSED|ENOTFOUND|EAI_AGAIN|UNREACH|FailedToOpenSocket/.test(code))
    return {
      ...failure('unreachable', `nothing answers there (${code}). ${addressAdvice(connection.endpoint)}`),
      ...(connection.endpoint.isLocal && { isStopped: true }),
    }
  return failure('network', cause)
}
