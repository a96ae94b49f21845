import { APIError } from '@anthropic-ai/sdk/core/error'
import { objectOf } from '../../core/content'
import type { ServerError } from '../server-error'

/** What the server said, in Anthropic's shape, Amazon's or Google's. Undefined if it said nothing. */
export function serverErrorOf(error: unknown): ServerError | undefined {
  if (!(error instanceof APIError) || !(error.status || error.error)) return undefined
  // Google puts the error of a streaming call in a list.
  const body = objectOf([error.error].flat()[0])
  const inner = objectOf(body.error)
  const said = [inner.message, body.message, body.Message].find((each) => typeof each === 'string')
  return {
    status: error.status,
    labels: [error.type, error.errorCode, inner.status, error.headers?.get('x-amzn-errortype')],
    // Where the body has no message, the SDK's own wraps it in the status and the request's path.
    message: said ?? error.message.replace(/^\d+ | \([^(]*path: .*\)$/g, ''),
    headers: error.headers,
  }
}
