/** Caps on how often a client may ask, and on the size and the time of what it sends. */

import { messageOf } from '../../core/errors'
import { TOO_DEEP, withinNesting } from '../../core/nesting'
import { formatBytes, oneLine } from '../../core/text'
import { Refusal } from './refusal'

const MINUTE_MS = 60_000
/** The longest message fits, even with each character escaped. */
const LARGEST_BODY = 2 * 1024 * 1024
const ALL_BODIES = 32 * LARGEST_BODY

/** What it returns counts one more for a key, and throws past `most` in a minute. */
export function perMinute(most: number, what: string): (key?: string) => void {
  const counts = new Map<string, number>()
  let ends = 0
  return (key = '') => {
    const now = performance.now()
    if (now >= ends) {
      counts.clear()
      ends = now + MINUTE_MS
    }
    const count = (counts.get(key) ?? 0) + 1
    counts.set(key, count)
    if (count <= most) return
    const seconds = Math.ceil((ends - now) / 1000)
    throw new Refusal(429, `More than ${most} ${what} in a minute. Wait ${seconds} s.`, { 'retry-after': `${seconds}` })
  }
}

/** The bodies that one reader is waiting for share a cap too. */
export function bodyReader(seconds: number): (request: Request) => Promise<Uint8Array> {
  let held = 0
  const refuse = (status: number, message: string) => new Refusal(status, message, { connection: 'close' })
  const tooLarge = () => refuse(413, `The body is larger than ${formatBytes(LARGEST_BODY)}.`)

  return async ({ headers, body }) => {
    if (Number(headers.get('content-length')) > LARGEST_BODY) throw tooLarge()
    if (!body) return new Uint8Array()
    const [reader, chunks] = [body.getReader(), [] as Uint8Array[]]
    let [size, isLate] = [0, false]
    const cancel = () => reader.cancel().catch(() => {})
    const timer = setTimeout(() => {
      isLate = true
      void cancel()
    }, seconds * 1000)
    const next = () => reader.read().catch(() => Promise.reject(refuse(400, 'The body was cut off.')))
    try {
      for (let chunk = await next(); !chunk.done; chunk = await next()) {
        size += chunk.value.length
        held += chunk.value.length
        if (size > LARGEST_BODY) throw tooLarge()
        if (held > ALL_BODIES) throw refuse(503, 'Too many bodies are arriving at once. Send it again.')
        chunks.push(chunk.value)
      }
      if (isLate) throw refuse(408, `The body did not arrive within ${seconds} s.`)
      return Buffer.concat(chunks)
    } finally {
      held -= size
      clearTimeout(timer)
      void cancel()
    }
  }
}

export function parseBody(bytes: Uint8Array): unknown {
  try {
    const text = bytes.length > 0 ? new TextDecoder('utf-8', { fatal: true }).decode(bytes) : '{}'
    return withinNesting(
      () => JSON.parse(text),
      () => new Refusal(400, `The body is ${TOO_DEEP}.`),
    )
  } catch (error) {
    if (error instanceof Refusal) throw error
    throw new Refusal(400, `The body is not JSON in UTF-8: ${oneLine(messageOf(error), 200)}`)
  }
}
