/** What some folders hold, kept up to date by looking again only where something may have happened. */
import { readdirSync } from 'node:fs'
import { dirname } from 'node:path'
import { isRealFolder } from '../../host/paths'
import { bulkStat, statOf, type WithFolder } from '../../host/stat'
import { type FolderWatcher, watchFolders } from '../../host/watch'
import { CACHE, marksOf } from './left-out'
import { type Looker, look } from './look'
import { type Sighting, unreadable } from './sighting'

/** Looking at this many paths costs about as much as setting up and closing a watcher. */
const WORTH_A_WATCHER = 1500
const TOO_MANY = 'there are too many files'

export interface Root {
  path: string
  /** If it is a folder, what it holds counts too. */
  isDeep: boolean
}

export interface Scope {
  roots: Root[]
  /** Folders are no longer entered once this many paths are known. */
  maxPaths: number
  /** Latigo's own folders, which are neither covered nor named. */
  own: string[]
}

/** For each path whose sighting was replaced, the earlier one. */
export type Replaced = Map<string, Sighting | undefined>

export interface Tree {
  scope: Scope
  seen: ReadonlyMap<string, Sighting>
  /** Whether some folder was left out for its size. */
  isPartial(): boolean
  refresh(looker: Looker): Replaced
  /** The next refresh takes these for new. */
  forget(isStale: (sighting: Sighting, path: string) => boolean): string[]
  close(): void
}

export function createTree(scope: Scope, seen = new Map<string, Sighting>(), mayWatch = false): Tree {
  const roots = new Map(scope.roots.map(({ path, isDeep }) => [path, isDeep]))
  const isEntered = (path: string, sighting: Sighting | undefined) =>
    sighting?.state.type === 'folder' && !sighting.closed && roots.get(path) !== false
  const children = new Map<string, Set<string>>()
  /** Folders and paths that no watcher vouches for, and so are looked at every time. */
  const [unwatched, unheard] = [new Set<string>(), new Set<string>()]
  let forgotten: string[] = []
  let watcher: FolderWatcher | undefined
  let withFolder: WithFolder | undefined
  let isFirst = true
  let looks = 0

  for (const [path, sighting] of seen) {
    if (isEntered(path, sighting)) children.set(path, new Set())
    if (sighting.closed || sighting.isShared) unheard.add(path)
  }
  for (const path of seen.keys()) children.get(path.slice(0, path.lastIndexOf('/')) || '/')?.add(path)
  for (const folder of children.keys()) unwatched.add(folder)

  function refresh(looker: Looker): Replaced {
    const replaced: Replaced = new Map()
    const heard = watcher?.drain()
    const due = new Set(watcher && !heard ? children.keys() : unwatched)
    // What a step creates still has room in a tree that is at its limit.
    const maxPaths = Math.max(scope.maxPaths, isFirst ? 0 : seen.size + scope.maxPaths / 10)
    let hasSweptAll = false

    function replace(path: string, last: Sighting | undefined, sighting: Sighting | undefined): void {
      if (!replaced.has(path)) replaced.set(path, last)
      if (sighting) seen.set(path, sighting)
      else seen.delete(path)
      // A Python project has a cache in every folder, which is too many to look at each time.
      const isHeard = sighting?.closed?.reason === CACHE && watcher?.add(path)
      if ((sighting?.closed && !isHeard) || sighting?.isShared) unheard.add(path)
      else if (last) unheard.delete(path)
      if (isEntered(path, sighting)) due.add(path)
      else if (last?.state.type === 'folder') leave(path)
    }

    function leave(path: string): void {
      for (const child of children.get(path) ?? []) replace(child, seen.get(child), undefined)
      for (const folders of [children, unwatched, due]) folders.delete(path)
    }

    function visit(path: string, stat = statOf, isRoot = false): boolean {
      const last = seen.get(path)
      const sighting = isRoot && !isRealFolder(dirname(path)) ? undefined : look(path, last, looker, isRoot, stat)
      if (sighting === last) return !!last
      replace(path, last, sighting)
      // A new hard link tells the watcher nothing about the file's older name.
      if (sighting?.isShared && !last?.isShared && !isFirst && !hasSweptAll) {
        hasSweptAll = true
        for (const folder of children.keys()) due.add(folder)
      }
      return !!sighting
    }

    /** Returns why not, if it cannot be entered. */
    function list(folder: string): string | undefined {
      withFolder ??= bulkStat()
      if (mayWatch && Math.max(seen.size, looks) > WORTH_A_WATCHER) watcher ??= watchFolders()
      if (watcher?.add(folder)) unwatched.delete(folder)
      else unwatched.add(folder)
      const known = children.get(folder) ?? new Set()
      children.set(folder, known)
      try {
        const names = readdirSync(folder)
        if (known.size === 0 && seen.size + names.length > maxPaths) return TOO_MANY
        looks += names.length
        const paths = new Set(names.map((name) => (folder === '/' ? `/${name}` : `${folder}/${name}`)))
        for (const path of scope.own) paths.delete(path)
        // By the listing: where case does not count, a renamed file still answers to its old name.
        for (const path of known) if (!paths.has(path)) replace(path, seen.get(path), undefined)
        children.set(folder, paths)
        withFolder(folder, (stat) => {
          for (const path of paths) if (!visit(path, stat)) paths.delete(path)
        })
        return undefined
      } catch (error) {
        return unreadable(error)
      }
    }

    for (const path of roots.keys()) visit(path, statOf, true)
    const touched = heard?.map((path) => (seen.get(dirname(path))?.closed ? dirname(path) : path)) ?? []
    for (const path of new Set([...touched, ...unheard, ...forgotten])) {
      const siblings = scope.own.includes(path) ? undefined : children.get(dirname(path))
      if (siblings && visit(path)) siblings.add(path)
    }
    // Breadth first, so that a budget runs out at the deep end.
    for (const folder of due) {
      const [reason, last] = [list(folder), seen.get(folder)]
      if (reason && last) replace(folder, last, { ...last, closed: { reason, marks: marksOf(folder, last.changed) } })
      due.delete(folder)
    }
    forgotten = []
    isFirst = false
    return replaced
  }

  return {
    scope,
    seen,
    refresh,
    isPartial: () => unheard.values().some((path) => seen.get(path)?.closed?.reason === TOO_MANY),
    forget(isStale) {
      for (const [path, sighting] of seen) if (isStale(sighting, path) && seen.delete(path)) forgotten.push(path)
      return forgotten
    },
    close() {
      watcher?.close()
      // A comparison may still come, from a call that was running.
      watcher = undefined
      mayWatch = false
      for (const folder of children.keys()) unwatched.add(folder)
    },
  }
}
