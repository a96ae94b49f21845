/** Works out what reversing some changes would do to the tree as it is now. It touches nothing there. */
import { lstatSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import type { FileChange, FileState } from '../../core/change'
import { namesIn, realPath } from '../../host/paths'
import { isSame, type Reversal, reverse, type Store } from './reverse'

/** A path that does not go all the way back. */
export interface Leftover {
  path: string
  reason: string
  /** What it held before the changes. */
  original: FileState | undefined
}

export interface Plan {
  /** From what is there to what will be, folders ahead of what they hold. */
  files: FileChange[]
  /** Those of them that keep a later edit. */
  merged: string[]
  left: Leftover[]
}

interface Item extends Reversal, Omit<Leftover, 'reason'> {
  now: FileState | undefined
  wasDeleted: boolean
}

/** Reached through no link: a folder that became one must not lead a write elsewhere. */
export function isRealFolder(path: string): boolean {
  try {
    return lstatSync(path).isDirectory() && realPath(path) === path
  } catch {
    return false
  }
}

function itemFor(path: string, changes: readonly FileChange[], root: string, store: Store): Item {
  const now = isRealFolder(dirname(resolve(root, path))) ? store.stateOf(path) : undefined
  const wasDeleted = changes.some(({ after }) => !after)
  return { path, original: changes[0]?.before, now, wasDeleted, ...reverse(now, changes, store) }
}

const leave = (item: Item, obstacle: string) => Object.assign(item, { state: item.now, obstacle })

/** A rename is logged as a deletion and a creation. If the one stays, so must the other. */
function keepRenamed(items: readonly Item[]): void {
  const stuck = new Map<number, string>()
  for (const { path, original, wasDeleted, obstacle } of items)
    if (wasDeleted && obstacle && original?.type === 'file') stuck.set(original.size, path)
  for (const item of items) {
    const { now, state } = item
    const source = now?.type === 'file' && !state && stuck.get(now.size)
    if (source) leave(item, `it may be ${source} under a new name`)
  }
}

export function planReversal(changes: readonly FileChange[], root: string, store: Store): Plan {
  const items = new Map(
    [...Map.groupBy(changes, ({ path }) => path)]
      .map(([path, own]): [string, Item] => [resolve(root, path), itemFor(path, own, root, store)])
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  )
  const all = [...items.values()]
  const willBeFolder = (path: string) =>
    items.has(path) ? items.get(path)?.state?.type === 'folder' : isRealFolder(path)
  const willGo = (path: string) => !!items.get(path)?.now && !items.get(path)?.state

  function keepFullFolders(): void {
    for (const [path, item] of [...items].reverse())
      if (
        item.now?.type === 'folder' &&
        !willBeFolder(path) &&
        !namesIn(path).every((name) => willGo(join(path, name)))
      )
        leave(item, 'it holds other files')
  }
  function dropHomeless(): void {
    for (const [path, item] of items) if (item.state && !willBeFolder(dirname(path))) leave(item, 'its folder is gone')
  }
  // Twice, since each rule can hold back a path that another had counted on.
  for (let round = 0; round < 2; round++) {
    keepRenamed(all)
    keepFullFolders()
    dropHomeless()
  }

  const changing = all.filter(({ now, state }) => now !== state && !isSame(now, state))
  return {
    files: changing.map(({ path, now, state }) => ({ path, before: now, after: state })),
    merged: changing.filter(({ isMerged }) => isMerged).map(({ path }) => path),
    left: all.flatMap(({ path, original, obstacle }) => (obstacle ? [{ path, original, reason: obstacle }] : [])),
  }
}
