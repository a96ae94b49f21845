/** The framing: one JSON object on each line, and requests that are matched with their replies by id. */

import { addAbortListener } from 'node:events'
import { isObject, isTooDeepJson, type JsonObject, objectOf, parseJson } from '../../core/content'
import { HEAD_LENGTH, linesIn } from '../../core/lines'
import { TOO_DEEP } from '../../core/nesting'
import { clip, formatBytes, isBlank } from '../../core/text'
import { readStdin } from '../../host/stdio'

/** Room for images in base64. */
const MAX_LINE_CHARACTERS = 64_000_000
const GONE = 'the host closed its input before it answered'

export interface Wire {
  send(frame: JsonObject): void
  reply(id: unknown, response: JsonObject | undefined): void
  fail(id: unknown, error: string): void
  /** Rejects unless the host answers with success. */
  request(request: JsonObject, signal: AbortSignal): Promise<unknown>
  /** Reads to the end of the input. It keeps the replies, and hands on all else. */
  listen(
    receive: (frame: JsonObject, where: string) => void,
    onBadLine: (message: string, head: string) => void,
  ): Promise<void>
}

export function openWire(out: (text: string) => void): Wire {
  const pending = new Map<unknown, PromiseWithResolvers<unknown>>()
  const send = (frame: JsonObject) => out(`${JSON.stringify(frame)}\n`)
  const fail: Wire['fail'] = (id, error) =>
    send({ type: 'control_response', response: { subtype: 'error', request_id: id ?? '', error } })
  let isClosed = false

  function settle({ subtype, request_id, response, error }: JsonObject): void {
    const answer = pending.get(request_id)
    if (subtype === 'success') answer?.resolve(response)
    else answer?.reject(new Error(`the host failed to answer (${error ?? 'no reason given'})`))
  }

  return {
    send,
    fail,
    reply: (request_id, response) =>
      send({ type: 'control_response', response: { subtype: 'success', request_id, response } }),

    async request(request, signal) {
      if (isClosed) throw new Error(GONE)
      signal.throwIfAborted()
      const [request_id, answer] = [crypto.randomUUID(), Promise.withResolvers<unknown>()]
      using _ = addAbortListener(signal, () => {
        send({ type: 'control_cancel_request', request_id })
        answer.reject(signal.reason)
      })
      pending.set(request_id, answer)
      send({ type: 'control_request', request_id, request })
      return await answer.promise.finally(() => pending.delete(request_id))
    },

    async listen(receive, onBadLine) {
      let number = 0
      try {
        for await (const { text, isTooLong } of linesIn(readStdin(), MAX_LINE_CHARACTERS)) {
          const where = `Line ${++number} of the stream-json input`
          if (isBlank(text) && !isTooLong) continue
          const frame = isTooLong ? undefined : parseJson(text)
          if (!isObject(frame)) {
            const fault = isTooLong
              ? `is over ${formatBytes(MAX_LINE_CHARACTERS)}.`
              : isTooDeepJson(text)
                ? `is ${TOO_DEEP}.`
                : `is not a JSON object: ${clip(text, 80)}`
            const head = text.slice(0, HEAD_LENGTH)
            // Whichever side waits for this line must not wait for ever.
            const [, id] = /"request_id"\s*:\s*"([^"\\]*)"/.exec(head) ?? []
            pending.get(id)?.reject(new Error("the host's answer could not be read"))
            fail(pending.has(id) ? '' : id, `${where} ${fault}`)
            onBadLine(`${where} ${fault}`, head)
          } else if (frame.type === 'control_response') settle(objectOf(frame.response))
          else if (frame.type !== 'keep_alive') receive(frame, where)
        }
      } finally {
        isClosed = true
        for (const { reject } of pending.values()) reject(new Error(GONE))
      }
    },
  }
}
