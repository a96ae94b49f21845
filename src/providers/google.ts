/** What Google's own protocol and its Chat endpoint have in common. */
import { isObject, type JsonObject, objectsIn } from '../core/content'
import { type ServerError, statusIn } from './server-error'

/** Stands in for the signature of a call that this model did not make, or whose signature was set aside. */
export const PLACEHOLDER_SIGNATURE = 'skip_thought_signature_validator'

/** The error in a body, which may be wrapped in an array. */
export function errorIn(body: unknown): JsonObject | undefined {
  const [first] = objectsIn([body].flat())
  return isObject(first?.error) ? first.error : undefined
}

/** The message is the same for a limit by the minute as for one by the day. Only the details tell them apart. */
function limitIn(message: string, details: JsonObject[]): NonNullable<ServerError['known']> {
  const violations = details.flatMap((detail) => objectsIn(detail.violations))
  if (/\blimit: 0\b/.test(message) || violations.some(({ quotaValue }) => String(quotaValue) === '0'))
    return { type: 'quota', advice: "The key's plan has no quota for this model. Turn on billing, or choose another." }
  if (violations.some(({ quotaId }) => /PerDay/i.test(String(quotaId))))
    return { type: 'quota', advice: "This model's daily quota is spent. Wait for the next day, or choose another." }
  if (/credits are depleted|spend(ing)? cap/i.test(message)) return { type: 'quota' }
  const seconds = details.map(({ retryDelay }) => Number.parseFloat(String(retryDelay))).find((delay) => delay >= 0)
  return seconds === undefined ? {} : { retryAfterMs: Math.ceil(seconds * 1000) }
}

/** Google answers 400 to much that others give a status of its own. */
function knownFrom(status: number | undefined, message: string, details: JsonObject[]) {
  if (status === 429) return limitIn(message, details)
  if (status === 499) return { type: 'overloaded' } as const
  const isKey = details.some(({ reason }) => String(reason).startsWith('API_KEY_'))
  if (isKey || /API key (not valid|expired)|valid API key/i.test(message)) return { type: 'auth' } as const
  if (/input token count.*exceeds/i.test(message)) return { type: 'overflow' } as const
  if (/payload size exceeds/i.test(message)) return { type: 'overflow', culprit: 'image' } as const
  return status === 400 && /thought[ _]signature/i.test(message) ? ({ culprit: 'thinking' } as const) : {}
}

/** `sent` is the response's status, which an error inside a 200 lacks. */
export function googleError(error: JsonObject, sent: number | undefined, headers?: Headers): ServerError {
  const status = sent ?? statusIn(error.code)
  const message = typeof error.message === 'string' ? error.message : JSON.stringify(error.message ?? error)
  const known = knownFrom(status, message, objectsIn(error.details))
  return { status, labels: [error.status, error.type], message, headers, known }
}
