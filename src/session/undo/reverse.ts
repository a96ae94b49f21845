/** Takes one path's changes back out of what it holds now, and keeps whatever else was done to it. */
import { diff3Merge } from 'node-diff3'
import { type FileChange, type FileState, isSame } from '../../core/change'
import type { Checkpoints } from '../checkpoints'

export type Store = Pick<Checkpoints, 'stateOf' | 'save' | 'load'>

export type State = FileState | undefined
export type File = Extract<FileState, { type: 'file' }>

export interface Reversal {
  /** As far back as it could be taken. */
  state: State
  isMerged: boolean
  /** Why it could go no further. */
  obstacle?: string
}

/** Joins changes with nothing between them, so that the states in the middle need no copy. */
function joined(changes: readonly FileChange[]): FileChange[] {
  const runs: FileChange[] = []
  for (const change of changes) {
    const last = runs.at(-1)
    if (last && !last.isMovedIn && !change.isMovedIn && isSame(last.after, change.before))
      runs[runs.length - 1] = { ...last, after: change.after }
    else runs.push(change)
  }
  return runs.filter(({ before, after }) => !isSame(before, after))
}

const noCopy = ({ uncovered }: File) => `it has no checkpoint: ${uncovered ?? 'its copy has left the store'}`

/** Line by line, on the bytes as they are, so that encodings and line ends stay. A string says why it failed. */
function mergeContent(now: File, after: File, before: File, store: Store): File | string {
  if (before.content === after.content || now.content === before.content) return now
  const [ours, base, theirs] = [now, after, before].map(store.load)
  if (!theirs) return noCopy(before)
  if (now.content === after.content) return before
  if (!ours || !base) return noCopy(ours ? after : now)
  if ([ours, base, theirs].some((bytes) => bytes.includes(0))) return 'it has changed since, and is not text'
  const linesOf = (bytes: Buffer) => bytes.toString('latin1').split(/(?<=\n)/)
  const regions = diff3Merge(linesOf(ours), linesOf(base), linesOf(theirs))
  if (regions.some(({ conflict }) => conflict)) return 'the same lines have changed since'
  const bytes = Buffer.from(regions.flatMap(({ ok }) => ok).join(''), 'latin1')
  return { ...now, size: bytes.length, content: store.save(bytes) }
}

/** Only the bits that the change flipped go back. */
const mergeMode = (now: number, after: number, before: number) =>
  (now & ~(after ^ before)) | (before & (after ^ before))

function reverseOne(now: State, { before, after, isMovedIn }: FileChange, store: Store): State | string {
  if (isSame(now, before)) return now
  if (isMovedIn) return 'it was moved here from a place with no checkpoint, so this may be its only copy'
  const uncovered = [before, after, now].find((state) => state?.type === 'file' && !state.content)
  if (uncovered?.type === 'file') return noCopy(uncovered)
  if (now?.type === 'file' && after?.type === 'file' && before?.type === 'file') {
    const merged = mergeContent(now, after, before, store)
    return typeof merged === 'string' ? merged : { ...merged, mode: mergeMode(now.mode, after.mode, before.mode) }
  }
  if (now?.type === 'folder' && after?.type === 'folder' && before?.type === 'folder')
    return { ...now, mode: mergeMode(now.mode, after.mode, before.mode) }
  if (isSame(now, after)) return before?.type === 'file' && !store.load(before) ? noCopy(before) : before
  return `it has been ${now ? (after ? 'changed' : 'made anew') : 'deleted'} since`
}

/** `changes` are the path's own, oldest first. */
export function reverse(now: State, changes: readonly FileChange[], store: Store): Reversal {
  let reversal: Reversal = { state: now, isMerged: false }
  for (const change of joined(changes).reverse()) {
    const state = reverseOne(reversal.state, change, store)
    if (typeof state === 'string') return { ...reversal, obstacle: state }
    reversal = { state, isMerged: !isSame(state, change.before) }
  }
  return reversal
}
