/** JSON lines between a background run and the terminal that is attached to it. */

import { once } from 'node:events'
import { lstatSync } from 'node:fs'
import { connect, createServer, type Socket } from 'node:net'
import { dirname } from 'node:path'
import { isObject, parseJson } from '../../core/content'
import { lineSplitter } from '../../core/lines'

/** The most that one line may hold, and that a reader may fall behind. */
const MOST_HELD = 32_000_000
/** How long the other end gets to take the last words. */
const PARTING_MS = 1000

export interface Channel<Sent, Heard> {
  /** Never waits. A reader that is too far behind is cut off. */
  send(message: Sent): void
  /** Anything but a JSON object closes the channel. */
  listen(onMessage: (message: Heard) => void): void
  closed: Promise<void>
  close(): Promise<void>
}

function channelOn<Sent, Heard>(socket: Socket): Channel<Sent, Heard> {
  const closed = new Promise<void>((resolve) => socket.on('close', () => resolve()))
  socket.on('error', () => socket.destroy())
  return {
    closed,
    send(message) {
      if (socket.writableLength > MOST_HELD) socket.destroy()
      else if (socket.writable) socket.write(`${JSON.stringify(message)}\n`)
    },
    listen(onMessage) {
      const lines = lineSplitter(MOST_HELD)
      socket.setEncoding('utf8').on('data', (chunk: string) => {
        for (const { text, isTooLong } of lines.feed(chunk)) {
          const message = !isTooLong && parseJson(text)
          if (!isObject(message)) return void socket.destroy()
          onMessage(message as Heard)
        }
      })
    },
    async close() {
      const timer = setTimeout(() => socket.destroy(), PARTING_MS)
      socket.end()
      await closed
      clearTimeout(timer)
    },
  }
}

export async function serve<Sent, Heard>(path: string, accept: (channel: Channel<Sent, Heard>) => void): Promise<void> {
  const server = createServer((socket) => accept(channelOn(socket)))
  await once(server.listen(path), 'listening')
}

export async function dial<Sent, Heard>(path: string): Promise<Channel<Sent, Heard>> {
  // Once a folder in /tmp has been cleaned away, anyone can make one of its name.
  const { uid, mode } = lstatSync(dirname(path))
  if (uid !== process.geteuid?.() || mode & 0o077) throw new Error(`${dirname(path)} is not private to you`)
  const socket = connect(path)
  await once(socket, 'connect')
  return channelOn(socket)
}
