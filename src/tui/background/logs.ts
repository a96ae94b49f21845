/** A session's log as the terminal would show it, in plain text, for as far as it has been written. */
import { existsSync } from 'node:fs'
import type { Entry } from '../../core/entry'
import { linesForward } from '../../host/lines'
import { createFeed } from '../chat/feed'
import { remark } from '../remark'
import { type Drawing, plainOf } from '../text/line'

const WIDTH = 100

/** Each call of the result prints what has been added since the last. */
export function followLog(path: string, out: (text: string) => void): () => void {
  function print(drawing: Drawing): void {
    const lines = drawing(WIDTH).map((line) => `${plainOf(line).trimEnd()}\n`)
    out(lines.join(''))
  }
  const feed = createFeed(print, { isFull: true, unfoldKey: '', shorten: (text) => text }, false)
  let shownTo = 0

  function show(line: string): void {
    try {
      feed.take(JSON.parse(line) as Entry)
    } catch {
      print(remark('A line of the log cannot be read.', 'warning'))
    }
  }

  return () => {
    if (!existsSync(path)) return
    for (const { text, start, end } of linesForward(path, shownTo)) {
      if (!text.endsWith('\n')) return
      shownTo = end
      // The first line is the header.
      if (start > 0 && text !== '\n') show(text)
    }
  }
}
