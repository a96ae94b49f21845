/** Errors in the many shapes that Chat servers give them. */
import { APIError } from 'openai'
import { isObject } from '../../core/content'
import { errorIn, googleError } from '../google'
import type { ServerError } from '../server-error'

/** The SDK looks for an error only at the top of a chunk. OpenRouter also puts one in a choice, or in a whole 200. */
export function throwIfError(holder: unknown): void {
  if (isObject(holder) && isObject(holder.error)) throw new APIError(undefined, holder.error, undefined, undefined)
}

export function chatError(said: ServerError, body: unknown): ServerError {
  // Google wraps its error in an array, or else names a status in words.
  const google = Array.isArray(body) ? errorIn(body) : isObject(body) && typeof body.status === 'string' && body
  if (google) return googleError(google, said.status, said.headers)
  // OpenRouter's own message is only that its provider failed. The cause is in that one's words.
  const raw = isObject(body) && isObject(body.metadata) ? body.metadata.raw : undefined
  return raw ? { ...said, message: `${said.message}: ${typeof raw === 'string' ? raw : JSON.stringify(raw)}` } : said
}
