/** Takes any amount of output in fixed memory: both ends are held, and the rest goes to a capped file. */
import { appendFileSync, closeSync, mkdirSync, openSync } from 'node:fs'
import { dirname } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { messageOf } from '../../core/errors'
import { formatBytes, headAndTail } from '../../core/text'

export const SHOWN_BYTES = 28_000
const END_BYTES = SHOWN_BYTES / 2
/** Kept free in the file, so that a capped one still ends with the output's end. */
const RESERVE_BYTES = END_BYTES + 200

export interface Spool {
  path: string
  /** Resolves, with the reason, if the file stops growing before the output does. */
  full: Promise<string>
  isFull(): boolean
  isSaved(): boolean
  write(chunk: Uint8Array): void
  /** Starts the file now, without waiting for the output to grow long. */
  save(): void
  text(): string
  tail(characters: number): string
  close(): void
}

/** As a terminal would leave it: no colours, and only the last state of a line that was redrawn. */
export function readable(bytes: Buffer): string {
  const text = bytes.toString().replace(/^\uFFFD{1,3}|\uFFFD$/g, '')
  const plain = text.includes('\x1b') ? stripVTControlCharacters(text) : text
  const lastDrawn = (line: string) => line.split('\r').findLast(Boolean) ?? ''
  return plain.includes('\r') ? plain.split('\n').map(lastDrawn).join('\n') : plain
}

/** Control characters together with bytes that are not UTF-8. Either alone can be text: `find -print0`, or a legacy encoding. */
function isBinary(text: string): boolean {
  const share = (pattern: RegExp) => (text.match(pattern)?.length ?? 0) / text.length
  return text.length > 200 && (share(/\0/g) > 0.5 || (share(/\uFFFD/g) > 0.1 && share(/[^\P{Cc}\s]/gu) > 0.02))
}

/** `masked` is for a key that shows only once the colours inside it are gone. */
export function createSpool(path: string, capBytes: number, masked: (text: string) => string): Spool {
  const full = Promise.withResolvers<string>()
  let head = Buffer.alloc(0)
  let tail = Buffer.alloc(0)
  let [total, written, isSaved] = [0, 0, false]
  let fd: number | undefined
  let whyFull: string | undefined

  function stopGrowing(why: string): void {
    whyFull ??= why
    full.resolve(why)
  }

  function append(bytes: Uint8Array): void {
    try {
      if (fd === undefined) mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
      fd ??= openSync(path, 'w', 0o600)
      appendFileSync(fd, bytes)
      written += bytes.length
    } catch (error) {
      stopGrowing(`could not be written (${messageOf(error)})`)
    }
  }

  function save(): void {
    if (!isSaved) append(head)
    isSaved = true
  }

  function write(chunk: Uint8Array): void {
    if (total + chunk.length > SHOWN_BYTES) save()
    if (isSaved && !whyFull) {
      const room = capBytes - RESERVE_BYTES - written
      append(chunk.subarray(0, room))
      if (chunk.length > room) stopGrowing(`reached its cap of ${formatBytes(capBytes)}`)
    }
    if (total < SHOWN_BYTES) head = Buffer.concat([head, chunk.subarray(0, SHOWN_BYTES - total)])
    tail = Buffer.concat([tail, chunk.subarray(-END_BYTES)]).subarray(-END_BYTES)
    total += chunk.length
  }

  function text(): string {
    const isShort = total <= SHOWN_BYTES
    const [start, end] = isShort ? [readable(head), ''] : [readable(head.subarray(0, END_BYTES)), readable(tail)]
    const whereabouts = whyFull ? `${path} holds the start; it ${whyFull}` : `The whole output is in ${path}`
    if (isBinary(start + end)) {
      save()
      return `[${formatBytes(total)} of binary output, not shown. ${whereabouts}]\n${(end || start).slice(-200).replace(/[^ -~\n]+/g, '…')}`
    }
    return isShort ? start : headAndTail(start, `${formatBytes(total - SHOWN_BYTES)} omitted. ${whereabouts}`, end)
  }

  function close(): void {
    if (fd === undefined) return
    const rest = tail.subarray(Math.max(tail.length - (total - written), 0))
    const omitted = total - written - rest.length
    if (rest.length > 0)
      append(Buffer.concat([Buffer.from(omitted > 0 ? `\n[${formatBytes(omitted)} omitted]\n` : ''), rest]))
    closeSync(fd)
  }

  return {
    path,
    full: full.promise,
    isFull: () => whyFull !== undefined,
    isSaved: () => isSaved,
    write,
    save,
    text,
    tail: (characters) => masked(readable(tail)).trimEnd().slice(-characters).toWellFormed(),
    close,
  }
}
