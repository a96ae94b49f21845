/** Works out what reversing some changes would do to the tree as it is now. It touches nothing there. */
import { basename, dirname, join, resolve } from 'node:path'
import { type FileChange, type FileState, isSame } from '../../core/change'
import { isRealFolder, namesIn } from '../../host/paths'
import { type Reversal, reverse, type Store } from './reverse'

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
}

const leave = (item: Item, obstacle: string) => Object.assign(item, { state: item.now, obstacle })

export function planReversal(changes: readonly FileChange[], root: string, store: Store): Plan {
  const listings = new Map<string, Set<string>>()
  /** Through no link, and by its exact name even where case does not count. */
  function isPresent(path: string): boolean {
    const folder = dirname(path)
    if (!listings.has(folder)) listings.set(folder, new Set(isRealFolder(folder) ? namesIn(folder) : []))
    return !!listings.get(folder)?.has(basename(path))
  }
  function itemFor(path: string, own: readonly FileChange[]): Item {
    const now = isPresent(resolve(root, path)) ? store.stateOf(path) : undefined
    return { path, original: own[0]?.before, now, ...reverse(now, own, store) }
  }

  const items = new Map(
    [...Map.groupBy(changes, ({ path }) => path)]
      .map(([path, own]): [string, Item] => [resolve(root, path), itemFor(path, own)])
      .sort(([a], [b]) => (a < b ? -1 : 1)),
  )
  const all = [...items.values()]
  const willBeFolder = (path: string) =>
    items.has(path) ? items.get(path)?.state?.type === 'folder' : isRealFolder(path)
  const willGo = (path: string) => !!items.get(path)?.now && !items.get(path)?.state

  for (const [path, item] of [...items].reverse())
    if (item.now?.type === 'folder' && !willBeFolder(path) && !namesIn(path).every((name) => willGo(join(path, name))))
      leave(item, 'it holds other files')
  for (const [path, item] of items) if (item.state && !willBeFolder(dirname(path))) leave(item, 'its folder is gone')

  const changing = all.filter(({ now, state }) => now !== state && !isSame(now, state))
  return {
    files: changing.map(({ path, now, state }) => ({ path, before: now, after: state })),
    merged: changing.filter(({ isMerged }) => isMerged).map(({ path }) => path),
    left: all.flatMap(({ path, original, obstacle }) => (obstacle ? [{ path, original, reason: obstacle }] : [])),
  }
}
