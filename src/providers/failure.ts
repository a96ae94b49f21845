/** Types whatever went wrong with a request, once, so that nothing later has to read an error's words. */
import { isObject } from '../core/content'
import { codeOf, messageOf } from '../core/errors'
import type { Failure, FailureKind } from '../core/model'
import { clip, formatDuration } from '../core/text'
import { addressAdvice, adviceFor, textModeAdvice } from './advice'
import type { Connection } from './endpoint'
import { Oversize, Silence } from './http'

/** An error that the server itself reported, with a status or inside a stream. */
export interface ServerError {
  status: number | undefined
  /** Its type and code, whichever it gave. */
  labels: unknown[]
  message: string
  headers: Headers | undefined
  /** What its adapter could tell from the vendor's own fields. */
  known?: { type?: FailureKind; advice?: string; retryAfterMs?: number; culprit?: 'image' | 'thinking' }
}

const STATUSES: Record<number, FailureKind> = {
  401: 'auth',
  402: 'quota',
  403: 'auth',
  404: 'not_found',
  407: 'auth',
  408: 'network',
  409: 'overloaded',
  413: 'overflow',
  // Bedrock's word for a fault in the model.
  424: 'overloaded',
  429: 'rate_limit',
  499: 'network',
  501: 'bad_request',
}

/** An error inside a stream has no status, only a name. */
const NAMES: [RegExp, FailureKind][] = [
  [/authentication_error|permission_error|invalid_api_key/, 'auth'],
  [/not_found_error/, 'not_found'],
  [/invalid_request|validationException/, 'bad_request'],
]

const TOO_MANY_IMAGES = /too many images|at most \d+ image|up to \d+ images/i

const NO_CREDIT =
  /insufficient_quota|spend_limit_reached|billing_(error|unavailable|required)|credit balance|specified .*usage limits/
const TOO_LONG =
  /(prompt|input) is too long|exceed_context_size|context.(length|window|size|limit)|input token count.*exceeds/i
/** Some servers say these with a 400. */
const NO_SUCH_MODEL = /model_not_found|model not exist|not a valid model|\bmodel ("\S+" |'\S+' )?not found/i
const NO_TOOLS =
  /not support (tools|tool use|function call)|(tools?|tool use|function calling) (is |are )?(not |un)supported|that support tool use|requires --(jinja|enable-auto-tool-choice)/i
const NO_MEMORY = /requires more system memory|out of memory|(unable|failed) to allocate|insufficient system resources/i
const WRONG_KEY = /API_KEY_INVALID|API key (not valid|expired)/

export const wordsOf = ({ labels, message }: ServerError): string => `${labels.join(' ')} ${message}`

function kindOf(error: ServerError): FailureKind {
  const [status, words] = [error.status, wordsOf(error)]
  if (NO_CREDIT.test(words)) return 'quota'
  // Whatever a 400 says, the same request would get it again.
  if (status === 429 || (status !== 400 && /rate_limit/.test(words))) return 'rate_limit'
  if (TOO_LONG.test(words) || TOO_MANY_IMAGES.test(words)) return 'overflow'
  if (NO_TOOLS.test(words)) return 'bad_request'
  if (NO_SUCH_MODEL.test(words)) return 'not_found'
  if (WRONG_KEY.test(words)) return 'auth'
  if (status === undefined) return NAMES.find(([name]) => name.test(words))?.[1] ?? 'overloaded'
  return STATUSES[status] ?? (status >= 500 ? 'overloaded' : 'bad_request')
}

function culpritOf(error: ServerError, kind: FailureKind): Failure['culprit'] {
  const words = wordsOf(error)
  if (error.status === 413 || TOO_MANY_IMAGES.test(words)) return 'image'
  // llama.cpp answers 500 when a text model is sent an image.
  if (kind !== 'bad_request' && error.status !== 500) return undefined
  if (/bound to a different conversation|invalid `?signature|thinking.*cannot be modified/i.test(words))
    return 'thinking'
  return /image|multimodal|media_processing_failed/i.test(words) ? 'image' : undefined
}

const WINDOW = /> (\d+) maximum|tokens allowed \(?(\d+)|context (?:length|size|window) (?:is |of |\()?(?:only )?(\d+)/i
const REQUEST_SIZE =
  /(?:too long: |token count \()(\d+)|resulted in (\d+)|(\d+) (?:in the messages|input tokens)|request \((\d+) tokens/i

/** Each server words it in its own way. */
function sizesIn(message: string): NonNullable<Failure['overflow']> {
  const figure = (pattern: RegExp) =>
    Number(
      pattern
        .exec(message.replace(/(?<=\d),(?=\d{3})/g, ''))
        ?.slice(1)
        .find(Boolean),
    ) || undefined
  return { tokens: figure(REQUEST_SIZE), window: figure(WINDOW) }
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const [milliseconds, after] = [headers?.get('retry-after-ms'), headers?.get('retry-after')]
  const waits = [Number(milliseconds || NaN), Number(after || NaN) * 1000, Date.parse(after ?? '') - Date.now()]
  const wait = waits.find(Number.isFinite)
  return wait === undefined ? undefined : Math.max(wait, 0)
}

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
