/** Reads a window of lines in small chunks, so that a file of any size costs little memory. */
import { closeSync, openSync, readSync, realpathSync } from 'node:fs'
import { clip, count, formatBytes, numberLines } from '../../core/text'
import type { ToolOutput } from '../../core/tool'
import { hasher } from '../../host/digest'
import { decoderFor } from '../../host/text-file'

const CHUNK_BYTES = 128 * 1024
const LINE_LIMIT = 10_000
/** Up to this size the scan goes on past the window, to count the lines and note what was seen. */
const FULL_SCAN_BYTES = 32_000_000

export interface Range {
  first: number
  limit: number
  /** How many characters the result may hold. */
  room: number
}

function createWindow({ first, limit, room }: Range) {
  const window = { lines: [] as string[], total: 0, clipped: 0, isFull: false, feed, end }
  let partial = ''
  let isMidLine = false
  const isWanted = () => !window.isFull && window.total + 1 >= first

  function endLine(): void {
    if (isWanted()) {
      const line = partial.replace(/\r$/, '')
      room -= Math.min(line.length, LINE_LIMIT) + 8
      if (room >= 0) window.lines.push(clip(line, LINE_LIMIT))
      if (room >= 0 && line.length > LINE_LIMIT) window.clipped++
      window.isFull = room < 0 || window.lines.length >= limit
    }
    window.total++
    partial = ''
  }

  function feed(text: string): void {
    for (let from = 0; from < text.length; ) {
      const newline = text.indexOf('\n', from)
      isMidLine = newline < 0
      const to = isMidLine ? text.length : newline
      if (isWanted() && partial.length <= LINE_LIMIT + 1) partial += text.slice(from, to)
      if (!isMidLine) endLine()
      from = to + 1
    }
  }

  function end(): void {
    if (isMidLine) endLine()
  }
  return window
}

/** Returns the file's digest, if it was read to its end. */
async function scan(
  path: string,
  size: number,
  window: ReturnType<typeof createWindow>,
  signal: AbortSignal,
): Promise<string | undefined> {
  const fd = openSync(path, 'r')
  try {
    const buffer = Buffer.allocUnsafe(Math.min(size + 4096, CHUNK_BYTES))
    const hash = size <= FULL_SCAN_BYTES ? hasher() : undefined
    let decoder: TextDecoder | undefined
    for (let chunks = 1; ; chunks++) {
      const bytes = buffer.subarray(0, readSync(fd, buffer))
      decoder ??= decoderFor(bytes)
      window.feed(decoder.decode(bytes, { stream: bytes.length > 0 }))
      hash?.update(bytes)
      if (bytes.length === 0) window.end()
      if (bytes.length === 0 || (window.isFull && !hash)) return hash?.digest('hex')
      if (chunks % 32 === 0) await new Promise(setImmediate)
      signal.throwIfAborted()
    }
  } finally {
    closeSync(fd)
  }
}

function scanHeld(bytes: Buffer, window: ReturnType<typeof createWindow>): string {
  window.feed(decoderFor(bytes).decode(bytes))
  window.end()
  return hasher().update(bytes).digest('hex')
}

/** `unsaved` is read in the file's place. */
export async function readText(
  path: string,
  size: number,
  range: Range,
  signal: AbortSignal,
  unsaved?: Buffer,
): Promise<ToolOutput> {
  const window = createWindow(range)
  const digest = unsaved ? scanHeld(unsaved, window) : await scan(path, size, window, signal)
  const { lines, total, clipped } = window
  const last = range.first + lines.length - 1
  const isCounted = digest !== undefined || !window.isFull
  if (lines.length === 0 && total > 0)
    throw new Error(`offset ${range.first} is past the end: ${path} has ${count(total, 'line')}.`)

  const content = lines.join('\n')
  const notes = [
    total === 0 && 'The file is empty.',
    (last < total || !isCounted) &&
      `Partial: lines ${range.first}-${last} of ${isCounted ? total : `a ${formatBytes(size)} file`}. Continue with offset ${last + 1}.`,
    clipped > 0 &&
      `Partial: ${count(clipped, 'line')} cut at ${LINE_LIMIT} characters. See the rest with a search, or with cut -c or jq in the shell.`,
    content.includes('\uFFFD') &&
      'Each \uFFFD may stand for bytes that are not UTF-8. An edit keeps them, if it does not quote them.',
  ].flatMap((note) => (note ? [`[${note}]`] : []))
  return {
    content: [numberLines(lines, range.first), notes.join('\n')].filter(Boolean).join('\n\n'),
    details: {
      type: 'text',
      file: {
        filePath: path,
        content,
        numLines: lines.length,
        startLine: range.first,
        totalLines: isCounted ? total : null,
      },
    },
    // A clipped line does not tell the model what overwriting the file would lose.
    ...(digest &&
      clipped === 0 && { state: { page: { path: realpathSync(path), digest, first: range.first, last, total } } }),
  }
}
