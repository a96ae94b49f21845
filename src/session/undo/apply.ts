/** Carries a plan out on the disk. */
import * as fs from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { FileChange, FileState, Gap } from '../../core/change'
import { messageOf } from '../../core/errors'
import { isRealFolder } from '../../host/paths'
import { writeAtomically } from '../../host/write-file'
import type { Leftover } from './plan'
import type { Store } from './reverse'

const OWNER_MAY_ALL = 0o700

function remove(path: string, { before, after }: FileChange): void {
  if (!before || (before.type === after?.type && before.type !== 'link')) return
  if (before.type === 'folder') fs.rmdirSync(path)
  else fs.unlinkSync(path)
}

function contentOf(state: FileState, store: Store): Buffer {
  const bytes = store.load(state)
  if (!bytes) throw new Error('its copy has left the store')
  return bytes
}

function put(path: string, { before, after }: FileChange, store: Store): void {
  if (after && !isRealFolder(dirname(path))) throw new Error('its folder could not be made')
  if (after?.type === 'link') fs.symlinkSync(after.target, path)
  if (after?.type === 'folder' && before?.type !== 'folder') fs.mkdirSync(path, OWNER_MAY_ALL)
  if (after?.type !== 'file') return
  // By a rename: a write in place would also reach any other name of the file.
  if (before?.type !== 'file' || before.content !== after.content)
    writeAtomically(path, contentOf(after, store), fs.lstatSync(path, { throwIfNoEntry: false }))
  fs.chmodSync(path, after.mode)
}

/** Does all that it can, and returns what failed. */
export function applyChanges(files: readonly FileChange[], root: string, store: Store): Gap[] {
  const failed = new Map<string, string>()
  function forEach(changes: readonly FileChange[], action: (path: string, change: FileChange) => void): void {
    for (const change of changes)
      try {
        if (!failed.has(change.path)) action(resolve(root, change.path), change)
      } catch (error) {
        failed.set(change.path, messageOf(error))
      }
  }
  // A read-only folder gets its mode last, once what it holds is in place.
  forEach(files, (path, { before }) => before?.type === 'folder' && fs.chmodSync(path, before.mode | OWNER_MAY_ALL))
  forEach(files.toReversed(), remove)
  forEach(files, (path, change) => put(path, change, store))
  forEach(files.toReversed(), (path, { after }) => after?.type === 'folder' && fs.chmodSync(path, after.mode))
  return [...failed].map(([path, reason]) => ({ path, reason }))
}

/** Writes out the originals of files that could not go back, for a merge by hand. Returns whether there were any. */
export function setAside(left: readonly Leftover[], folder: string, store: Store): boolean {
  for (const { path, original } of left) {
    const bytes = original && store.load(original)
    if (!bytes) continue
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true, mode: OWNER_MAY_ALL })
    writeAtomically(join(folder, path), bytes)
  }
  return fs.existsSync(folder)
}
