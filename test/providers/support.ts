// What the provider tests share.
import { expect } from 'bun:test'
import { once } from 'node:events'
import type { AddressInfo, Server, Socket } from 'node:net'
import type { Step } from '../support/fake/types'
import type { Run } from '../support/process'
import { call } from '../support/scenario'
import { afterThisTest } from '../support/setup'

export const TEXT = ['-p', 'go', '--allowedTools', 'Bash,Edit,Write']
export const AS_JSON = [...TEXT, '--output-format', 'json']
export const AS_FRAMES = [...TEXT, '--output-format', 'stream-json', '--verbose']

export const read = (file_path: string) => call('Read', { file_path })
export const write = (file_path: string, content = 'written') => call('Write', { file_path, content })
export const bash = (command: string) => call('Bash', { command })

export const retriesOf = (run: Run) => run.frames.filter((frame) => frame.subtype === 'api_retry')

/** Asserts that a run failed with one line, which leaves no room for a stack, and returns that line. */
export function onlyComplaint(run: Run): string {
  expect({ code: run.code, stdout: run.stdout }).toEqual({ code: 1, stdout: '' })
  expect(run.stderr).toMatch(/^latigo: .+\n$/)
  return run.stderr
}

/** A Chat stream of exactly these deltas, for shapes that a scripted reply cannot take. */
export function chatStream(deltas: object[], finish_reason = 'stop'): Step {
  const choices = [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason }]
  const events = [...choices.map((choice) => JSON.stringify({ choices: [choice] })), '[DONE]']
  const body = events.map((data) => `data: ${data}\n\n`).join('')
  return { status: 200, headers: { 'content-type': 'text/event-stream' }, body }
}

/** Listens on loopback until the test ends, and returns the port. */
export async function listen(server: Server): Promise<number> {
  const sockets: Socket[] = []
  server.on('connection', (socket) => sockets.push(socket))
  afterThisTest(() => {
    server.close()
    for (const socket of sockets) socket.destroy()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}
