/** One question to a provider's server, with plain `fetch`: an SDK takes longer to load than the answer to come. */
import { parseJson } from '../../core/content'
import { codeOf, messageOf } from '../../core/errors'
import type { Waiting } from '../../core/model'
import { formatBytes, formatDuration } from '../../core/text'
import type { Endpoint } from '../endpoint'
import { loginHeaders } from '../http'

/** OpenRouter's list, the longest, is about a tenth of this. */
const MOST_BYTES = 10_000_000
const LOAD_MS = 5 * 60_000

export class Unanswered extends Error {
  readonly status: number | undefined

  constructor(message: string, status?: number) {
    super(message)
    this.status = status
  }
}

export interface Server {
  endpoint: Endpoint
  timeoutMs: number
}

/** The one model that a session is about to use. */
export interface Wanted {
  name: string
  onLoad: ((news: Waiting) => void) | undefined
}

async function textOf({ body }: Response): Promise<string> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of body ?? []) {
    size += chunk.length
    if (size > MOST_BYTES) throw new Unanswered(`sent more than ${formatBytes(MOST_BYTES)}`)
    chunks.push(chunk)
  }
  return new TextDecoder().decode(Buffer.concat(chunks))
}

/** `path` starts from the server's root, which is its address without `/v1`. Throws `Unanswered`. */
export const ask = (server: Server, path: string, body?: object): Promise<unknown> =>
  askAt(server, server.endpoint.baseUrl.replace(/\/v1$/, '') + path, body)

export async function askAt({ endpoint, timeoutMs }: Server, url: string, body?: object): Promise<unknown> {
  const signal = AbortSignal.timeout(timeoutMs)
  try {
    const response = await fetch(url, {
      headers: { ...loginHeaders(endpoint), ...(body && { 'content-type': 'application/json' }) },
      ...(body && { method: 'POST', body: JSON.stringify(body) }),
      // A redirect would carry the key to an address that the user did not name.
      redirect: 'manual',
      signal,
    })
    // Read in any case, so that the connection can serve the first request.
    const text = await textOf(response)
    if (!response.ok) throw new Unanswered(`answered ${response.status}`, response.status)
    return parseJson(text)
  } catch (error) {
    if (error instanceof Unanswered) throw error
    if (signal.aborted) throw new Unanswered(`did not answer within ${formatDuration(timeoutMs)}`)
    throw new Unanswered(`could not be reached (${codeOf(error) ?? messageOf(error)})`)
  }
}

/** For a question whose answer only adds to what is known. */
export const askIfAble = (server: Server, path: string, body?: object): Promise<unknown> =>
  ask(server, path, body).catch(() => undefined)

/** For a question that makes the server load a model. */
export const patient = (server: Server): Server => ({ ...server, timeoutMs: LOAD_MS })

export const loading = ({ endpoint }: Server, name: string): Waiting => ({
  kind: 'waiting',
  what: `Loading ${name} on ${new URL(endpoint.baseUrl).host}`,
})
