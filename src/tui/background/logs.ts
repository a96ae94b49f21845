/** A session's log as the terminal would show it, in plain text, for as far as it has been written. */
import { createReadStream, existsSync } from 'node:fs'
import type { Entry } from '../../core/entry'
import { createFeed } from '../chat/feed'
import { remark } from '../remark'
import { type Drawing, plainOf } from '../text/line'

const WIDTH = 100
const NEWLINE = 10

/** Each call of the result prints what has been added since the last. */
export function followLog(path: string, out: (text: string) => void): () => Promise<void> {
  function print(drawing: Drawing): void {
    const lines = drawing(WIDTH).map((line) => `${plainOf(line).trimEnd()}\n`)
    out(lines.join(''))
  }
  const feed = createFeed(print, { isFull: true, unfoldKey: '', shorten: (text) => text }, false)
  let [start, hasHeader] = [0, false]

  function show(line: string): void {
    try {
      feed.take(JSON.parse(line) as Entry)
    } catch {
      print(remark('A line of the log cannot be read.', 'warning'))
    }
  }

  return async () => {
    if (!existsSync(path)) return
    let partial: Buffer[] = []
    for await (const chunk of createReadStream(path, { start }) as AsyncIterable<Buffer>) {
      const end = chunk.lastIndexOf(NEWLINE) + 1
      const whole = end > 0 ? Buffer.concat([...partial, chunk.subarray(0, end)]) : Buffer.alloc(0)
      partial = end > 0 ? [chunk.subarray(end)] : [...partial, chunk]
      start += whole.length
      for (const line of whole.toString().split('\n').filter(Boolean)) {
        if (hasHeader) show(line)
        hasHeader = true
      }
    }
  }
}
