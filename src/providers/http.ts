/** The `fetch` beneath every SDK, with Latigo's own limits on silence and size. */
import { LONGEST_TIMER_MS } from '../core/env'
import { formatBytes } from '../core/text'
import type { Endpoint, Timeouts } from './endpoint'

/** Longer than any of ours, so that an SDK's own timer never fires. */
export const NO_SDK_TIMEOUT = LONGEST_TIMER_MS

/** How long a finished reply's connection has to end by itself, and so to be used again. */
const LINGER_MS = 250

/** Its message avoids the word "timeout": the SDKs swap any such error for one of their own, without the cause. */
export class Silence extends Error {
  readonly phase: 'first_byte' | 'stream'

  constructor(phase: Silence['phase']) {
    super('silence')
    this.phase = phase
  }
}

/** The longest real reply, sent a token at a time, is some tens of megabytes. */
const MAX_REPLY_BYTES = 200_000_000
/** The SDKs hold a line until it ends, and copy it for each chunk. */
const MAX_LINE_BYTES = 16_000_000
const LINE_FEED = 10

export class Oversize extends Error {}

/** Takes each chunk of one reply, and throws once that is too large. */
function sizeWatch(): (chunk: Uint8Array) => void {
  let [total, line] = [0, 0]
  return (chunk) => {
    const end = chunk.lastIndexOf(LINE_FEED)
    total += chunk.length
    line = end < 0 ? line + chunk.length : chunk.length - end - 1
    if (total > MAX_REPLY_BYTES) throw new Oversize(`its reply is over ${formatBytes(MAX_REPLY_BYTES)}`)
    if (line > MAX_LINE_BYTES) throw new Oversize(`a line of its reply is over ${formatBytes(MAX_LINE_BYTES)}`)
  }
}

type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>

/**
 * A `fetch` that notices silence. It watches bytes and not events, so that keep-alives count. The first
 * byte is the body's: local servers send their headers at once, then read the prompt for minutes.
 */
export const watchedFetch =
  ({ firstByteMs, stallMs }: Timeouts): Fetch =>
  async (url, init = {}) => {
    // A cloud's SDK may have waited for credentials since the abort.
    init.signal?.throwIfAborted()
    const connection = new AbortController()
    let timer: Timer | undefined
    const giveUpAfter = (ms: number, phase: Silence['phase']) => {
      clearTimeout(timer)
      timer = setTimeout(() => connection.abort(new Silence(phase)), ms)
    }
    let onAbort = () => connection.abort(init.signal?.reason)
    const listener = () => onAbort()
    init.signal?.addEventListener('abort', listener)
    // The signal may be that of a whole turn.
    function finish(): void {
      clearTimeout(timer)
      init.signal?.removeEventListener('abort', listener)
    }

    giveUpAfter(firstByteMs, 'first_byte')
    let response: Response
    try {
      // Bun's own idle timeout would cut a long wait short, and a redirect would take the key along to any host.
      response = await fetch(url, { ...init, signal: connection.signal, timeout: false, redirect: 'manual' })
    } catch (error) {
      finish()
      throw connection.signal.reason ?? error
    }

    const source = (response.body ?? new Blob().stream()).getReader()
    const measure = sizeWatch()
    let isAbandoned = false
    // The SDKs abort once their caller has the last event. Closing then would cost a TLS handshake each step.
    function abandon(): void {
      isAbandoned = true
      finish()
      giveUpAfter(LINGER_MS, 'stream')
      timer?.unref()
    }
    const body = new ReadableStream<Uint8Array>({
      start(controller) {
        onAbort = () => {
          abandon()
          controller.error(init.signal?.reason)
        }
      },
      async pull(controller) {
        try {
          const { done, value } = await source.read()
          if (isAbandoned) return
          if (done) {
            finish()
            return controller.close()
          }
          measure(value)
          giveUpAfter(stallMs, 'stream')
          controller.enqueue(value)
        } catch (error) {
          finish()
          if (error instanceof Oversize) connection.abort(error)
          throw connection.signal.reason ?? error
        }
      },
      cancel: abandon,
    })
    return new Response(body, response)
  }

/** For a request that no SDK's client makes. Many servers that imitate Anthropic read `x-api-key` alone. */
export function loginHeaders({ protocol, apiKey, authToken, isOfficial }: Endpoint): Record<string, string> {
  if (protocol === 'gemini') return apiKey ? { 'x-goog-api-key': apiKey } : {}
  const token = authToken ?? apiKey
  return {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(protocol === 'anthropic' && {
      'anthropic-version': '2026-10-21',
      ...(apiKey && !isOfficial && { 'x-api-key': apiKey }),
    }),
  }
}
