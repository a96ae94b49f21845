/** In a large repository, git's objects stand in for copies of the files that are unchanged since git took them. */
import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Env } from '../../core/env'
import { isInside } from '../../core/text'
import { gitRoot } from '../../host/git'
import { type GitIndex, gitFoldersOf, readGitIndex } from '../../host/git-index'
import { convertedFiles, openObjects } from '../../host/git-objects'
import type { Stat } from '../../host/stat'

/** Up to this many files, copies are cheap, and they do not depend on git. */
const LARGE = 1500

export interface Lender {
  indexOf(root: string): GitIndex | undefined
  borrow(path: string, stats: Stat): string | undefined
  isLent(path: string, object: string): boolean
  read(object: string): Buffer | undefined
  /** True once, if what was lent is gone, or would go when these paths are deleted or moved. */
  recalls(doomed: readonly string[]): boolean
  /** Ends the lending, and drops the indexes, which the next step may outdate. */
  settle(): void
  close(): void
}

function identityOf(folder: string): string | undefined {
  const stats = existsSync(folder) ? statSync(folder) : undefined
  return stats && `${stats.ino} ${stats.birthtimeMs}`
}

export function openLender(folder: string, env: Env): Lender {
  const root = gitRoot(folder) ?? folder
  const prefix = join(root, '/')
  const nameOf = (path: string) => (path.startsWith(prefix) ? path.slice(prefix.length) : '/')
  const indexes = new Map<string, GitIndex | undefined>()
  const objects = openObjects(root, env)
  let offer: { index: GitIndex; converted: Set<string> } | 'none' | undefined
  let source: { folder: string; identity: string | undefined } | undefined

  function indexOf(repository: string): GitIndex | undefined {
    if (!indexes.has(repository)) indexes.set(repository, readGitIndex(repository))
    return indexes.get(repository)
  }

  function makeOffer(): typeof offer {
    const index = indexOf(root)
    if (!index || index.entries.size <= LARGE) return 'none'
    const converted = convertedFiles(root, index, env)
    return converted ? { index, converted } : 'none'
  }

  function lend(object: string): string {
    if (source) return object
    const folder = join(gitFoldersOf(join(root, '.git')).common, 'objects')
    source = { folder, identity: identityOf(folder) }
    return object
  }

  return {
    indexOf,
    read: objects.read,
    close: objects.close,
    borrow(path, stats) {
      offer ??= makeOffer()
      if (typeof offer !== 'object') return undefined
      const name = nameOf(path)
      const entry = offer.index.entries.get(name)
      if (!entry || !offer.index.isClean(entry, stats) || offer.converted.has(name)) return undefined
      return lend(offer.index.objectAt(entry))
    },
    isLent(path, object) {
      const index = indexOf(root)
      const entry = index?.entries.get(nameOf(path))
      return !!entry && index?.objectAt(entry) === object && !!lend(object)
    },
    recalls(doomed) {
      if (!source) return false
      const { folder, identity } = source
      const isSafe =
        identity === identityOf(folder) && !doomed.some((path) => isInside(path, folder) || isInside(folder, path))
      if (!isSafe) source = undefined
      return !isSafe
    },
    settle() {
      offer = 'none'
      indexes.clear()
    },
  }
}
