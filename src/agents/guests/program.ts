/** A guest's process, and the connection to it. Whatever goes wrong with either ends both, with a cause. */

import { setImmediate as nextTick } from 'node:timers/promises'
import {
  type AnyMessage,
  type ClientContext,
  client,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
} from '@agentclientprotocol/sdk'
import { isObject, type JsonObject, objectOf, parseOwnJson } from '../../core/content'
import type { Env } from '../../core/env'
import { lineSplitter } from '../../core/lines'
import { isTooDeep, TOO_DEEP } from '../../core/nesting'
import { formatBytes, isBlank } from '../../core/text'
import { unlessAborted } from '../../host/abort'
import { startServerProcess } from '../../host/server-process'

const MAX_MESSAGE = 10_000_000
const MAX_OUTPUT = 100_000_000
/** Some programs print a banner. */
const MAX_STRAY_LINES = 100
const KEPT_TAIL = 20_000

interface Parts {
  cwd: string
  env: Env
  /** As it was sent, and ahead of any answer that followed it. */
  onUpdate(update: JsonObject): void
  onPermission(request: RequestPermissionRequest): Promise<RequestPermissionResponse>
}

export interface Program {
  agent: ClientContext
  /** Rejects with the cause, should the program be lost first. */
  during<Value>(pending: Promise<Value>): Promise<Value>
  /** Aborts once it is of no more use. */
  lost: AbortSignal
  /** The last of what it printed beside the protocol. */
  tail(): string
  end(cause: string): void
  /** Resolves once the process is gone. */
  ended: Promise<unknown>
}

export function startProgram(argv: string[], { cwd, env, onUpdate, onPermission }: Parts): Program {
  const lost = new AbortController()
  const awaited = new Set<unknown>()
  let incoming: ReadableStreamDefaultController<AnyMessage>
  const lines = lineSplitter(MAX_MESSAGE)
  let [tail, printed, strays] = ['', 0, 0]

  function end(cause: string): void {
    if (lost.signal.aborted) return
    lost.abort(new Error(cause))
    connection.close(lost.signal.reason)
    child.stop()
  }
  function keep(text: string): void {
    tail = (tail + text).slice(-KEPT_TAIL)
  }
  const counted = (take: (text: string) => void) => (text: string) => {
    printed += text.length
    if (printed > MAX_OUTPUT) end(`it printed over ${formatBytes(MAX_OUTPUT)}`)
    if (!lost.signal.aborted) take(text)
  }

  /** The library writes to the terminal about a notification or an answer that it cannot place, so it gets none. */
  function receive(line: string): void {
    const message = parseOwnJson(line)
    if (isTooDeep(message)) end(`it sent a message that is ${TOO_DEEP}`)
    else if (isObject(message) && typeof message.method === 'string') {
      if ('id' in message) incoming.enqueue(message as AnyMessage)
      else if (message.method === 'session/update') onUpdate(objectOf(objectOf(message.params).update))
    } else if (isObject(message) && awaited.delete(message.id)) incoming.enqueue(message as AnyMessage)
    else if (!isBlank(line)) {
      keep(`${line}\n`)
      if (++strays > MAX_STRAY_LINES) end(`it printed over ${MAX_STRAY_LINES} lines that are not of the protocol`)
    }
  }

  function onStdout(chunk: string): void {
    for (const { text, isTooLong } of lines.feed(chunk)) {
      if (isTooLong) end(`it sent a message of over ${formatBytes(MAX_MESSAGE)}`)
      if (!lost.signal.aborted) receive(text)
    }
  }

  const child = startServerProcess(argv, { cwd, env, onStdout: counted(onStdout), onStderr: counted(keep) })
  const connection = client({ name: 'latigo' })
    .onRequest('session/request_permission', ({ params }) => onPermission(params))
    .connect({
      readable: new ReadableStream({
        start(controller) {
          incoming = controller
        },
      }),
      writable: new WritableStream({
        write(message) {
          if ('method' in message && 'id' in message) awaited.add(message.id)
          child.write(`${JSON.stringify(message)}\n`)
        },
      }),
    })

  return {
    agent: connection.agent,
    during: (pending) => unlessAborted(pending, lost.signal),
    lost: lost.signal,
    tail: () => tail,
    end,
    ended: child.ended.then(async (how) => {
      keep(lines.rest())
      // Its last answer may still be on its way through the library.
      await nextTick()
      end(`it ${how}`)
    }),
  }
}
