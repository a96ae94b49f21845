/** Turns replaced sightings into what the log holds. */
import { lstatSync } from 'node:fs'
import { dirname, relative } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { FileChange, FileState, Gap } from '../../core/change'
import { isInside } from '../../core/text'
import type { Sighting } from './sighting'
import type { Replaced, Tree } from './tree'

export interface Difference {
  files: FileChange[]
  gaps: Gap[]
}

const lacksBytes = (state: FileState) => state.type === 'file' && !state.content

function isUntouched(before: Sighting, was: FileState, after: Sighting): boolean {
  const now = after.state
  if (was.type !== 'file' || now.type !== 'file' || (!lacksBytes(was) && !lacksBytes(now)))
    return isDeepStrictEqual(was, now)
  return (
    was.mode === now.mode && was.size === now.size && before.inode === after.inode && before.modified === after.modified
  )
}

/** The clock that stamps files lags by up to a tick. */
const CLOCK_SLACK_MS = 25

/** Tells the files that a call moved in from elsewhere, by their birth time, where the file system keeps one. */
export function arrivals(
  looks: readonly [Tree, Replaced][],
  since: number,
): (path: string, after: Sighting) => boolean {
  const known = new Set(looks.flatMap(([, replaced]) => [...replaced.values()].map((before) => before?.inode)))
  return (path, { state, inode, isShared }) => {
    if (state.type !== 'file' || isShared || known.has(inode)) return false
    const born = lstatSync(path, { throwIfNoEntry: false })?.birthtimeMs
    return !!born && born < since - CLOCK_SLACK_MS
  }
}

/** `secure` gives a sighting's state with its bytes safely in the store, or says why they are not. */
export function differenceOf(
  tree: Tree,
  replaced: Replaced,
  secure: (sighting: Sighting, path: string) => FileState,
  isMovedIn: ReturnType<typeof arrivals>,
): Difference {
  const { seen } = tree
  const { files, gaps }: Difference = { files: [], gaps: [] }
  const closed = new Set(replaced.keys().filter((path) => replaced.get(path)?.closed || seen.get(path)?.closed))
  // Files that only came into view, or went out of it, were neither created nor deleted.
  const isOutOfSight = (path: string): boolean =>
    path !== '/' && (closed.has(dirname(path)) || isOutOfSight(dirname(path)))

  for (const [path, before] of replaced) {
    const after = seen.get(path)
    if (closed.size > 0 && isOutOfSight(path)) continue
    const reason = (after?.closed ?? before?.closed)?.reason
    if (reason) gaps.push({ path, reason })
    // Of a place that is not looked into, only a folder's change of mode is known.
    if (reason && !(before?.inode && before.inode === after?.inode && before.state.type === after.state.type)) continue
    const was = before && secure(before, path)
    if (before && was && after ? isUntouched(before, was, after) : !before && !after) continue
    const now = after && { after: secure(after, path), ...(isMovedIn(path, after) && { isMovedIn: true as const }) }
    files.push({ path, ...(was && { before: was }), ...now })
  }
  if (tree.isPartial())
    for (const { path, isDeep } of tree.scope.roots)
      if (isDeep) gaps.push({ path, reason: 'it holds too many files, so its deepest folders are not covered' })
  return { files, gaps }
}

/** One item for each path, the last given, in order of path and named as the log names it. */
export function merge(root: string, differences: Difference[]): Difference {
  const tidy = <Item extends { path: string }>(items: Item[]) =>
    [...new Map(items.map((item) => [item.path, item])).values()]
      .map((item) => (isInside(root, item.path) ? { ...item, path: relative(root, item.path) || '.' } : item))
      .sort((a, b) => (a.path < b.path ? -1 : 1))
  return { files: tidy(differences.flatMap(({ files }) => files)), gaps: tidy(differences.flatMap(({ gaps }) => gaps)) }
}
