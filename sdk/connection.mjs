/** The control protocol: requests both ways, among the other frames. */
/** @import { Options } from './types/index.mjs' */
/** @import { Frame, News, Request, Serve } from './wire.mjs' */
import { startChild } from './child.mjs'
import { messageOf } from './errors.mjs'

/** @typedef {ReturnType<typeof connect>} Connection */

/**
 * Output is read as it comes, however slowly the messages are taken, since a request may stand behind them.
 * @param {string} executable
 * @param {string[]} args
 * @param {Options} options
 * @param {{ serve: Serve, receive(news: News): void, fail(error: unknown): void }} handlers
 */
export function connect(executable, args, options, { serve, receive, fail }) {
  /** @type {Map<string, { resolve(value: unknown): void, reject(error: Error): void }>} */
  const asked = new Map()
  /** @type {Map<string, AbortController>} */
  const serving = new Map()
  const send = (/** @type {object} */ frame) => child.write(JSON.stringify(frame))

  /** @type {(request_id: string, request: Request) => Promise<void>} */
  async function answer(request_id, request) {
    const controller = new AbortController()
    const reply = (/** @type {object} */ fields) =>
      controller.signal.aborted || send({ type: 'control_response', response: { request_id, ...fields } })
    serving.set(request_id, controller)
    try {
      reply({ subtype: 'success', response: await serve(request, controller.signal) })
    } catch (error) {
      reply({ subtype: 'error', error: messageOf(error) })
    }
    serving.delete(request_id)
  }

  /** @param {Frame} frame */
  function route(frame) {
    if (frame.type === 'control_request') answer(frame.request_id, frame.request)
    else if (frame.type === 'control_cancel_request') serving.get(frame.request_id)?.abort()
    else if (frame.type === 'control_response') {
      const { subtype, request_id, response, error } = frame.response
      const waiting = asked.get(request_id)
      asked.delete(request_id)
      if (subtype === 'success') waiting?.resolve(response)
      else if (waiting) waiting.reject(new Error(error))
      else fail(new Error(error))
    } else if (frame.type !== 'keep_alive') receive(frame)
  }

  const child = startChild(executable, args, options, {
    onLine(line) {
      try {
        route(JSON.parse(line))
      } catch (cause) {
        fail(new Error(`Latigo printed a line that is not part of the protocol: ${line.slice(0, 200)}`, { cause }))
      }
    },
    onStderr(text) {
      try {
        options.stderr?.(text)
      } catch (error) {
        fail(error)
      }
    },
  })
  /** @type {Error | undefined} */
  let ending
  child.exited.then(({ error }) => {
    ending = error
    for (const controller of serving.values()) controller.abort()
    for (const { reject } of asked.values()) reject(error)
  })

  return {
    send,
    end: child.end,
    stop: child.stop,
    exited: child.exited,
    /** @type {(request: object) => Promise<unknown>} */
    request: (request) =>
      new Promise((resolve, reject) => {
        if (ending) throw ending
        const request_id = crypto.randomUUID()
        send({ type: 'control_request', request_id, request })
        asked.set(request_id, { resolve, reject })
      }),
  }
}
