/** The differences between two texts, line by line. */
import { structuredPatch } from 'diff'
import type { Hunk } from '../core/view'

/** Beyond this the search is slow, and its answer no better than "all of it changed". */
export const MAX_EDITS = 2000

/** Each keeps its line end. */
export const linesIn = (text: string): string[] => (text === '' ? [] : text.split(/(?<=\n)/))

function wholeHunk(before: string, after: string): Hunk {
  const [removed, added] = [linesIn(before), linesIn(after)]
  const lines = [...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`)]
  return { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length, lines }
}

/** With three lines of context. Line ends count as differences, but are not part of `lines`. */
export function hunksBetween(before: string, after: string): Hunk[] {
  const patch = structuredPatch('', '', before, after, undefined, undefined, { context: 3, maxEditLength: MAX_EDITS })
  return (patch?.hunks ?? [wholeHunk(before, after)]).map((hunk) => ({
    ...hunk,
    lines: hunk.lines.filter((line) => line[0] !== '\\').map((line) => line.replace(/\r?\n?$/, '')),
  }))
}
