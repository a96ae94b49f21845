/** What a resume needs of a log: the live branch since its last compaction, and the damage in that stretch. */
import { callsOf } from '../core/content'
import type { Entry } from '../core/entry'
import { UserError } from '../core/errors'
import type { Line } from '../host/lines'
import { isNewborn, type ParsedLine } from './format'
import { entriesBackward, liveBranch, predecessorOf, readHeader } from './read'

export interface Tail {
  branch: Entry[]
  hasHeader: boolean
  /** The last line has no line feed. */
  isTorn: boolean
  /** Where the lines begin that no `damage` entry has reported yet: unreadable, or behind one that is gone. */
  damaged: number[]
  /** Whether an entry that was once whole may be among them. A torn last line never was. */
  hasNewGap: boolean
}

export const NO_TAIL: Tail = { branch: [], hasHeader: false, isTorn: false, damaged: [], hasNewGap: false }

function firstStrayResult(branch: readonly Entry[]): Entry | undefined {
  const calls = new Set<string>()
  return branch.find((entry) => {
    if (entry.kind === 'assistant') for (const { id } of callsOf(entry.parts)) calls.add(id)
    return entry.kind === 'tool_result' && !calls.has(entry.callId)
  })
}

export function readTail(path: string, size: number): Tail {
  let hasHeader = !!readHeader(path)
  let isTorn = false
  let tornAt: number | undefined
  let firstText = ''
  const damaged = new Set<number>()
  const reported = new Set<number>()
  const starts = new Map<Entry, number>()
  /** The entry read last, unless damage since then accounts for whatever is missing ahead of it. */
  let later: { expects: string | null; start: number } | undefined

  function survey({ text, start }: Line, { header, entries, isDamaged }: ParsedLine): void {
    hasHeader ||= !!header
    firstText = text
    isTorn ||= !text.endsWith('\n')
    if (!text.endsWith('\n') && entries.length === 0) tornAt = start
    if (isDamaged) {
      damaged.add(start)
      later = undefined
    }
    for (const entry of entries.toReversed()) {
      if (later && later.expects !== entry.id) damaged.add(later.start)
      if (entry.kind === 'damage') for (const offset of entry.offsets) reported.add(offset)
      later = { expects: predecessorOf(entry), start }
      starts.set(entry, start)
    }
    if (start === 0 && later?.expects) damaged.add(later.start)
  }

  const branch: Entry[] = []
  const ids = new Set<string>()
  for (const entry of liveBranch(entriesBackward(path, size, survey))) {
    // A line that stands twice would repeat its calls' ids, and every request would be refused.
    if (ids.has(entry.id)) continue
    ids.add(entry.id)
    branch.push(entry)
    if (entry.kind === 'compact' && entry.state) break
  }
  branch.reverse()
  if (!hasHeader && branch.length === 0 && !isNewborn(firstText))
    throw new UserError(`${path} is not a Latigo session log.`, 'session')

  const stray = firstStrayResult(branch)
  const strayAt = stray && starts.get(stray)
  // Damage ahead of it already accounts for it.
  if (strayAt !== undefined && ![...damaged].some((start) => start <= strayAt)) damaged.add(strayAt)
  const unreported = [...damaged].filter((start) => !reported.has(start)).sort((a, b) => a - b)
  return { branch, hasHeader, isTorn, damaged: unreported, hasNewGap: unreported.some((start) => start !== tornAt) }
}
