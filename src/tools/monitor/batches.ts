/** Gathers a command's lines into batches, each further from the last, so that a chatty command costs little. */
import { readable } from '../bash/spool'

const FIRST_GAP_MS = 500
const LONGEST_GAP_MS = 60_000
/** Lines that are printed together arrive together. */
const GATHER_MS = 200
const BATCH_BYTES = 4000
const NEWLINE = 10

export interface Batches {
  write(chunk: Uint8Array): void
  /** Sends no more, and returns what was not sent, a line without its end too. */
  close(): string
}

/** Of a batch that is too long, the end is kept. */
export function createBatches(send: (lines: string) => void): Batches {
  let held = Buffer.alloc(0)
  let [isCut, isClosed] = [false, false]
  let [gapMs, dueAt] = [FIRST_GAP_MS, 0]
  let timer: Timer | undefined

  function take(end: number): string {
    const lines = readable(held.subarray(0, end)).trimEnd()
    const note = isCut && lines ? '[Earlier output is left out]\n' : ''
    held = held.subarray(end)
    isCut &&= !lines
    return note + lines
  }

  function flush(): void {
    timer = undefined
    const lines = take(held.lastIndexOf(NEWLINE) + 1)
    if (!lines) return
    dueAt = performance.now() + gapMs
    gapMs = Math.min(gapMs * 2, LONGEST_GAP_MS)
    send(lines)
  }

  return {
    write(chunk) {
      if (isClosed) return
      isCut ||= held.length + chunk.length > BATCH_BYTES
      held = Buffer.concat([held, chunk.subarray(-BATCH_BYTES)]).subarray(-BATCH_BYTES)
      if (chunk.includes(NEWLINE)) timer ??= setTimeout(flush, Math.max(GATHER_MS, dueAt - performance.now()))
    },
    close() {
      isClosed = true
      clearTimeout(timer)
      return take(held.length)
    },
  }
}
