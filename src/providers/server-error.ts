/** Reads what a server's error means from its status and its words, whichever vendor wrote them. */
import type { Failure, FailureKind } from '../core/model'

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

export const TOO_MANY_IMAGES = /too many images|at most \d+ image|up to \d+ images/i

const NO_CREDIT =
  /insufficient_quota|spend_limit_reached|billing_(error|unavailable|required)|credit balance|specified .*usage limits/
const TOO_LONG =
  /(prompt|input) is too long|exceed_context_size|context.(length|window|size|limit)|input token count.*exceeds/i
/** Some servers say these with a 400. */
const NO_SUCH_MODEL = /model_not_found|model not exist|not a valid model|\bmodel ("\S+" |'\S+' )?not found/i
export const NO_TOOLS =
  /not support (tools|tool use|function call)|(tools?|tool use|function calling) (is |are )?(not |un)supported|that support tool use|requires --(jinja|enable-auto-tool-choice)/i
const WRONG_KEY = /API_KEY_INVALID|API key (not valid|expired)/

/** Inside a stream, some servers put the status where the code belongs. */
export const statusIn = (code: unknown): number | undefined =>
  /^[45]\d\d$/.test(String(code)) ? Number(code) : undefined

export const wordsOf = ({ labels, message }: ServerError): string => `${labels.join(' ')} ${message}`

export function kindOf(error: ServerError): FailureKind {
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

export function culpritOf(error: ServerError, kind: FailureKind): Failure['culprit'] {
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
export function sizesIn(message: string): NonNullable<Failure['overflow']> {
  const figure = (pattern: RegExp) =>
    Number(
      pattern
        .exec(message.replace(/(?<=\d),(?=\d{3})/g, ''))
        ?.slice(1)
        .find(Boolean),
    ) || undefined
  return { tokens: figure(REQUEST_SIZE), window: figure(WINDOW) }
}

export function retryAfterMs(headers: Headers | undefined): number | undefined {
  const [milliseconds, after] = [headers?.get('retry-after-ms'), headers?.get('retry-after')]
  const waits = [Number(milliseconds || NaN), Number(after || NaN) * 1000, Date.parse(after ?? '') - Date.now()]
  const wait = waits.find(Number.isFinite)
  return wait === undefined ? undefined : Math.max(wait, 0)
}
