/** Looks at one path, and copies a file unless it is known already. */
import { closeSync, constants, openSync, readlinkSync, readSync } from 'node:fs'
import type { FileState } from '../../core/change'
import { codeOf } from '../../core/errors'
import { formatBytes } from '../../core/text'
import type { ContentStore } from '../../host/content-store'
import { digest } from '../../host/digest'
import { isKind, type Stat } from '../../host/stat'

/** A path as it was last seen. */
export interface Sighting {
  state: FileState
  inode: number
  modified: number
  changed: number
  /** Seen so soon after a write that another could leave the same times. */
  isRacy?: true
  /** It has other names, through which it can change with no event in its own folder. */
  isShared?: true
  /** The git object that holds the file's bytes, in place of a copy. */
  object?: string
  /** What lies here is not looked into. `marks` changes when something in it most likely has. */
  closed?: { reason: string; marks: string }
}

export interface Copier {
  store: ContentStore
  fileBytes: number
  /** Takes this much from the budget, if that is left. */
  spend(bytes: number): boolean
  borrow?(path: string, stats: Stat): string | undefined
}

export const OVER_BUDGET = 'there was more than a checkpoint takes at once'
export const unreadable = (error: unknown): string => `it cannot be read (${codeOf(error)})`

export const isAsSeen = ({ inode, modified, changed, state }: Sighting, stats: Stat): boolean =>
  changed === stats.ctimeMs &&
  modified === stats.mtimeMs &&
  inode === stats.ino &&
  (state.type !== 'file' || state.size === stats.size)

/** The kernel's clock for files moves in ticks, and some file systems keep only seconds. */
const isRecent = ({ ctimeMs }: Stat) => Date.now() - ctimeMs < (ctimeMs % 1000 === 0 ? 2100 : 25)

function readBytes(path: string, size: number): Buffer {
  // It may have become a pipe or a link since it was looked at.
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW)
  try {
    const bytes = Buffer.allocUnsafe(size)
    for (let filled = 0; filled < size; ) {
      const count = readSync(fd, bytes, filled, size - filled, filled)
      if (count === 0) return bytes.subarray(0, filled)
      filled += count
    }
    return bytes
  } finally {
    closeSync(fd)
  }
}

function copyFile(path: string, stats: Stat, copier: Copier, known: FileState | undefined): FileState {
  const [mode, size] = [stats.mode & 0o7777, stats.size]
  const without = (uncovered: string): FileState => ({ type: 'file', mode, size, uncovered })
  if (!isKind(stats, 'S_IFREG')) return without('it is a pipe, a socket or a device')
  if (size > copier.fileBytes) return without(`it is larger than ${formatBytes(copier.fileBytes)}`)
  if (!copier.spend(size)) return without(OVER_BUDGET)
  try {
    const bytes = readBytes(path, size)
    const content = digest(bytes)
    if (known?.type !== 'file' || known.content !== content) copier.store.put(bytes, content)
    return { type: 'file', mode, size: bytes.length, content }
  } catch (error) {
    return without(unreadable(error))
  }
}

function stateFrom(path: string, stats: Stat, copier: Copier, known: FileState | undefined): FileState {
  if (isKind(stats, 'S_IFDIR')) return { type: 'folder', mode: stats.mode & 0o7777 }
  if (!isKind(stats, 'S_IFLNK')) return copyFile(path, stats, copier, known)
  const target = readlinkSync(path)
  if (!target.includes('\uFFFD')) return { type: 'link', target }
  return { type: 'file', mode: 0o777, size: stats.size, uncovered: 'it is a link whose target is not valid UTF-8' }
}

export function sight(path: string, stats: Stat, copier: Copier, last?: Sighting): Sighting {
  const isRacy = isRecent(stats)
  const object = !last && isKind(stats, 'S_IFREG') && stats.size <= copier.fileBytes && copier.borrow?.(path, stats)
  const sighting: Sighting = {
    state: object
      ? { type: 'file', mode: stats.mode & 0o7777, size: stats.size }
      : stateFrom(path, stats, copier, last?.state),
    inode: stats.ino,
    modified: stats.mtimeMs,
    changed: stats.ctimeMs,
  }
  if (object) sighting.object = object
  if (isRacy) sighting.isRacy = true
  if (stats.nlink > 1 && isKind(stats, 'S_IFREG')) sighting.isShared = true
  return sighting
}
