/**
 * Posts to the collector. Whatever goes wrong there costs a session one warning. The official transport cannot be cancelled
 * and retries a refused connection, so a collector that is down would hold up every exit.
 */
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { messageOf } from '../../../core/errors'
import type { Destination } from './variables'

const WORTH_RETRYING = [429, 502, 503, 504]
const RETRY_MS = 500

export interface Courier {
  /** Never rejects. */
  send(to: Destination, body: Uint8Array | undefined): Promise<void>
  /** Waits for `last` to hand over what it has, and for all that is on its way, but no longer than `ms`. */
  finish(last: Promise<unknown>, ms: number): Promise<void>
}

export function openCourier(warn: (message: string) => void): Courier {
  const stopping = new AbortController()
  const pending = new Set<Promise<void>>()
  let hasWarned = false

  async function post(to: Destination, body: Uint8Array, signal: AbortSignal): Promise<number> {
    const headers = new Headers(to.headers)
    headers.set('content-type', to.isJson ? 'application/json' : 'application/x-protobuf')
    if (to.isGzipped) headers.set('content-encoding', 'gzip')
    const bytes = new Uint8Array(to.isGzipped ? gzipSync(body) : body)
    // A redirect would take the headers to a host that the user has not named.
    const response = await fetch(to.url, {
      method: 'POST',
      headers,
      body: bytes,
      signal,
      tls: to.tls,
      redirect: 'manual',
    })
    await response.body?.cancel()
    return response.status
  }

  async function deliver(to: Destination, body: Uint8Array): Promise<void> {
    const signal = AbortSignal.any([stopping.signal, AbortSignal.timeout(to.timeoutMs)])
    try {
      let status = await post(to, body, signal)
      if (WORTH_RETRYING.includes(status))
        status = await sleep(RETRY_MS, 0, { signal }).then(() => post(to, body, signal))
      if (status >= 300) throw new Error(`it answered HTTP ${status}`)
    } catch (error) {
      if (hasWarned) return
      hasWarned = true
      // What follows the first sentence is advice for the callers of `fetch`.
      const cause = signal.aborted ? 'it did not answer in time' : messageOf(error).replace(/[.?]( .*)?$/s, '')
      warn(
        `Some telemetry did not reach ${to.url.origin}: ${cause}. Check the collector and the OTEL_EXPORTER_OTLP_ variables.`,
      )
    }
  }

  return {
    async send(to, body) {
      if (!body) return
      const delivery = deliver(to, body)
      pending.add(delivery)
      await delivery
      pending.delete(delivery)
    },
    async finish(last, ms) {
      const deadline = setTimeout(() => stopping.abort(), ms)
      await last
      await Promise.all(pending)
      clearTimeout(deadline)
    },
  }
}
