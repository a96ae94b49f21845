/** JSON-RPC lines on the standard streams. The SDK's own reader ends the connection at an oversized line, and ignores some bad ones. */

import { type AnyMessage, RequestError, type Stream } from '@agentclientprotocol/sdk'
import { isTooDeepJson, objectOf, parseJson } from '../core/content'
import { HEAD_LENGTH, type Line, linesIn } from '../core/lines'
import { TOO_DEEP } from '../core/nesting'
import { formatBytes, isBlank } from '../core/text'
import { readStdin } from '../host/stdio'

const MAX_LINE_CHARACTERS = 32_000_000

export interface Wire {
  stream: Stream
  /** Resolves when the editor has closed its end. The stream stays open, for the last replies. */
  ended: Promise<void>
  /** Resolves once the reply to this request has been written. */
  replied(id: unknown): Promise<void>
  allReplied(): Promise<unknown>
}

const isId = (id: unknown) => typeof id === 'string' || Number.isFinite(id)

const refused = (error: RequestError, id: unknown = null) => ({
  refusal: { jsonrpc: '2.0', id, error: error.toErrorResponse() },
})

/** Of a request that cannot be read whole, if it comes ahead of the parameters. */
function idIn(text: string): unknown {
  const [envelope = ''] = text.slice(0, HEAD_LENGTH).split(/"(?:params|result|error)"/)
  const [, id = ''] = /"id"\s*:\s*("[^"\\]*"|\d+)\s*,/.exec(envelope) ?? []
  return envelope.includes('"method"') ? parseJson(id) : undefined
}

function messageIn({ text, isTooLong }: Line): { message: AnyMessage } | { refusal: object } {
  if (isTooLong)
    return refused(
      RequestError.invalidRequest(undefined, `a message may have ${formatBytes(MAX_LINE_CHARACTERS)} at most`),
      idIn(text),
    )
  const value = parseJson(text)
  if (value === undefined && isTooDeepJson(text))
    return refused(RequestError.invalidRequest(undefined, `the message is ${TOO_DEEP}`), idIn(text))
  if (value === undefined)
    return refused(RequestError.parseError(undefined, 'each line must be one JSON value'), idIn(text))
  const { jsonrpc, id, method, result, error } = objectOf(value)
  const isReply = id !== undefined && (result !== undefined || error !== undefined)
  const isWhole = method === undefined ? isReply : typeof method === 'string'
  if (jsonrpc === '2.0' && isWhole && isId(id ?? 0)) return { message: value as AnyMessage }
  // Under its own id, or the editor would wait for ever. A reply's id is one of ours.
  return refused(
    RequestError.invalidRequest(undefined, 'each line must be one JSON-RPC 2.0 request, notification or reply'),
    method !== undefined && isId(id) ? id : null,
  )
}

/** `out` queues without limit, so a slow reader holds nothing up and misses nothing. */
export function openWire(out: (text: string) => void): Wire {
  const unanswered = new Map<unknown, PromiseWithResolvers<void>>()
  const ended = Promise.withResolvers<void>()
  const send = (message: object) => out(`${JSON.stringify(message)}\n`)

  async function read(controller: ReadableStreamDefaultController<AnyMessage>): Promise<void> {
    for await (const line of linesIn(readStdin(), MAX_LINE_CHARACTERS)) {
      if (!line.isTooLong && isBlank(line.text)) continue
      const taken = messageIn(line)
      if ('refusal' in taken) {
        send(taken.refusal)
        continue
      }
      const { message } = taken
      if ('method' in message && 'id' in message && !unanswered.has(message.id))
        unanswered.set(message.id, Promise.withResolvers())
      controller.enqueue(message)
    }
  }

  function write(message: AnyMessage): void {
    send(message)
    if ('method' in message) return
    unanswered.get(message.id)?.resolve()
    unanswered.delete(message.id)
  }

  return {
    stream: {
      readable: new ReadableStream({ start: (controller) => void read(controller).then(ended.resolve, ended.reject) }),
      writable: new WritableStream({ write }),
    },
    ended: ended.promise,
    replied: async (id) => unanswered.get(id)?.promise,
    allReplied: () => Promise.all([...unanswered.values()].map(({ promise }) => promise)),
  }
}
