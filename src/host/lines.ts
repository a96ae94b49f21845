/** The lines of a file too large to hold, from either end. */
import { closeSync, openSync, readSync } from 'node:fs'

export interface Line {
  /** With its line feed, which only a file's last line can lack. */
  text: string
  /** In bytes. */
  start: number
  end: number
}

const CHUNK = 64 * 1024
const LINE_FEED = 10

function readAt(fd: number, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length)
  return buffer.subarray(0, readSync(fd, buffer, 0, length, position))
}

const lineOf = (bytes: Buffer, start: number): Line => ({ text: bytes.toString(), start, end: start + bytes.length })

export function* linesForward(path: string, start = 0): Generator<Line> {
  const fd = openSync(path, 'r')
  try {
    let held: Buffer = Buffer.alloc(0)
    for (;;) {
      // Doubling keeps a very long line linear.
      const more = readAt(fd, start + held.length, Math.max(CHUNK, held.length))
      if (more.length === 0) break
      held = Buffer.concat([held, more])
      for (let length = held.indexOf(LINE_FEED) + 1; length > 0; length = held.indexOf(LINE_FEED) + 1) {
        yield lineOf(held.subarray(0, length), start)
        held = held.subarray(length)
        start += length
      }
    }
    if (held.length > 0) yield lineOf(held, start)
  } finally {
    closeSync(fd)
  }
}

export function* linesBackward(path: string, end: number): Generator<Line> {
  const fd = openSync(path, 'r')
  try {
    let held: Buffer = Buffer.alloc(0)
    const lastStart = () => held.subarray(0, -1).lastIndexOf(LINE_FEED) + 1
    for (let position = end; position > 0; ) {
      const length = Math.min(position, Math.max(CHUNK, held.length))
      position -= length
      held = Buffer.concat([readAt(fd, position, length), held])
      for (let start = lastStart(); start > 0; start = lastStart()) {
        yield lineOf(held.subarray(start), position + start)
        held = held.subarray(0, start)
      }
    }
    if (held.length > 0) yield lineOf(held, 0)
  } finally {
    closeSync(fd)
  }
}

/** The number of the line that holds each of these bytes, counted from 1. They must be in order. */
export function lineNumbers(path: string, offsets: readonly number[]): number[] {
  const fd = openSync(path, 'r')
  const buffer = Buffer.allocUnsafe(CHUNK)
  let [line, position] = [1, 0]
  try {
    return offsets.map((offset) => {
      for (; position < offset; position = Math.min(offset, position + CHUNK)) {
        const bytes = buffer.subarray(0, readSync(fd, buffer, 0, Math.min(CHUNK, offset - position), position))
        for (let at = bytes.indexOf(LINE_FEED); at >= 0; at = bytes.indexOf(LINE_FEED, at + 1)) line++
      }
      return line
    })
  } finally {
    closeSync(fd)
  }
}
