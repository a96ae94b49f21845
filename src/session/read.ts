/** Reads a log without holding it, and passes over whatever is damaged. */
import { statSync } from 'node:fs'
import type { Entry, Rewind, Stamp } from '../core/entry'
import { type Line, linesBackward, linesForward } from '../host/lines'
import { type Header, type ParsedLine, parseLine } from './format'

/** The entries of every branch in whole lines from byte `start` on, each with the byte at which to carry on. */
export function* entriesForward(path: string, start = 0): Generator<{ entry: Entry; end: number }> {
  for (const { text, end } of linesForward(path, start))
    if (text.endsWith('\n')) for (const entry of parseLine(text, path).entries) yield { entry, end }
}

/** The entries of every branch, newest first. `onLine` sees each line ahead of its entries. */
export function* entriesBackward(
  path: string,
  size = statSync(path).size,
  onLine?: (line: Line, parsed: ParsedLine) => void,
): Generator<Entry> {
  for (const line of linesBackward(path, size)) {
    const parsed = parseLine(line.text, path)
    onLine?.(line, parsed)
    yield* parsed.entries.toReversed()
  }
}

/** As much of an entry as says where it belongs. */
type Link = Stamp & (Rewind | { kind: Exclude<Entry['kind'], 'rewind'> })

/** The id of the entry that was written just before this one. */
export const predecessorOf = (entry: Link): string | null => (entry.kind === 'rewind' ? entry.left : entry.parent)

/**
 * Of entries that come newest first, those on the live branch. Only a rewind leaves the order of the file, so an entry
 * whose parent is lost attaches to the readable entry before it.
 */
export function* liveBranch<E extends Link>(newestFirst: Iterable<E>): Generator<E> {
  let target: { id: string; time: string } | undefined
  let expected: string | null | undefined
  for (const entry of newestFirst) {
    const followsGap = entry.id !== expected
    expected = predecessorOf(entry)
    // The target itself may have been lost in a gap.
    if (target && entry.id !== target.id && !(followsGap && entry.time <= target.time)) continue
    yield entry
    if (entry.kind === 'rewind' && entry.parent === null) return
    target = entry.kind === 'rewind' && entry.parent ? { id: entry.parent, time: entry.parentTime } : undefined
  }
}

/** The whole live branch, from its first entry, through every compaction. */
export const readBranch = (path: string): Entry[] => [...liveBranch(entriesBackward(path))].reverse()

/** Throws if the log is of another version. */
export function readHeader(path: string): Header | undefined {
  for (const { text } of linesForward(path)) return parseLine(text, path).header
  return undefined
}
