/** The limits on one message from a server, whatever carries it. The library has none. */
import type { Transport } from '@modelcontextprotocol/client'
import { isTooDeep, TOO_DEEP } from '../../core/nesting'
import { formatBytes } from '../../core/text'

export const MAX_MESSAGE = 50_000_000
export const TOO_LARGE = `it sent a message of over ${formatBytes(MAX_MESSAGE)}`

/** Ends the connection, and fails what waits on it with this cause. */
export type Refuse = (cause: string) => void

/** Two line ends in a row, in any of their spellings. */
const END_OF_EVENT = /\n[\n\r]|\r\r/

/** A body that is read as a stream is a message for each event, and may go on for ever. One that is read whole is one. */
export function withinSize(response: Response, refuse?: Refuse): Response {
  if (!response.body) return response
  let [size, last, isWhole] = [0, '', false]
  const gauge = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      // The two line ends may lie in two chunks.
      const text = last + Buffer.from(chunk).toString('latin1')
      size -= last.length
      last = text.slice(-1)
      for (const [at, { length }] of (isWhole ? [text] : text.split(END_OF_EVENT)).entries()) {
        size = at === 0 ? size + length : length
        if (size <= MAX_MESSAGE) continue
        refuse?.(TOO_LARGE)
        throw new Error(TOO_LARGE)
      }
      stream.enqueue(chunk)
    },
  })
  const bounded = new Response(response.body.pipeThrough(gauge), response)
  function text(): Promise<string> {
    isWhole = true
    return new Response(bounded.body).text()
  }
  return Object.assign(bounded, { text, json: () => text().then(JSON.parse) })
}

/** The library sets `onmessage` anew at each stage of connecting, so whatever it sets is wrapped. */
export function refuseDeepMessages(transport: Transport, refuse: Refuse): void {
  let guarded: Transport['onmessage']
  Object.defineProperty(transport, 'onmessage', {
    get: () => guarded,
    set(deliver: Transport['onmessage']) {
      guarded = (message, extra) =>
        isTooDeep(message) ? refuse(`it sent a message that is ${TOO_DEEP}`) : deliver?.(message, extra)
    },
  })
}
