/** In a large repository, git's objects stand in for copies of the files that are unchanged since git took them. */
import type { Stats } from 'node:fs'
import { join } from 'node:path'
import type { Env } from '../../core/env'
import { isInside } from '../../core/text'
import { gitRoot } from '../../host/git'
import { type GitIndex, gitFoldersOf, readGitIndex } from '../../host/git-index'
import { convertedFiles, openObjects } from '../../host/git-objects'
import { LARGE } from './tree'

export interface Lender {
  indexOf(root: string): GitIndex | undefined
  borrow(path: string, stats: Stats): string | undefined
  isLent(path: string, object: string): boolean
  read(object: string): Buffer | undefined
  /** Whether deleting or moving this path would take the objects along. */
  dependsOn(path: string): boolean
  /** Ends the lending, and drops the indexes, which the next step may outdate. */
  settle(): void
  close(): void
}

export function openLender(folder: string, env: Env): Lender {
  const root = gitRoot(folder)
  const indexes = new Map<string, GitIndex | undefined>()
  const objects = root ? openObjects(root, env) : undefined
  let offer: { index: GitIndex; converted: Set<string> } | 'none' | undefined
  let objectFolder: string | undefined

  function indexOf(repository: string): GitIndex | undefined {
    if (!indexes.has(repository)) indexes.set(repository, readGitIndex(repository))
    return indexes.get(repository)
  }

  function makeOffer(): typeof offer {
    const index = root && indexOf(root)
    if (!index || index.entries.size <= LARGE) return 'none'
    const converted = convertedFiles(root, index, env)
    return converted ? { index, converted } : 'none'
  }

  function lend(object: string): string {
    objectFolder ??= join(gitFoldersOf(join(root ?? folder, '.git')).common, 'objects')
    return object
  }

  return {
    indexOf,
    borrow(path, stats) {
      offer ??= makeOffer()
      if (typeof offer !== 'object') return undefined
      const entry = offer.index.entries.get(path)
      if (!entry || !offer.index.isClean(entry, stats) || offer.converted.has(path)) return undefined
      return lend(offer.index.objectAt(entry))
    },
    isLent(path, object) {
      const index = root ? indexOf(root) : undefined
      const entry = index?.entries.get(path)
      return !!entry && index?.objectAt(entry) === object && !!lend(object)
    },
    read: (object) => objects?.read(object),
    dependsOn: (path) => !!objectFolder && (isInside(path, objectFolder) || isInside(objectFolder, path)),
    settle() {
      offer = 'none'
      indexes.clear()
    },
    close: () => objects?.close(),
  }
}
