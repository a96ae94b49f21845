import type { Failure } from '../../../http/shapes'

class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message)
  }
}

export const isSignedOut = (error: unknown): boolean => error instanceof Refusal && error.status === 401

/** A path with each value encoded, as in url`/api/sessions/${id}`. */
export const url = (parts: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw(parts, ...values.map(encodeURIComponent))

export async function request<Reply>(method: 'GET' | 'POST' | 'DELETE', path: string, body = {}): Promise<Reply> {
  const sent = method === 'POST' && { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } }
  const response = await fetch(path, { method, mode: 'same-origin', ...sent }).catch(() => {
    throw new Error('The gateway cannot be reached.')
  })
  if (response.ok) return response.json()
  // A proxy's error is not JSON.
  const failure: Failure = await response.json().catch(() => ({ error: `The answer was HTTP ${response.status}.` }))
  throw new Refusal(failure.error, response.status)
}
