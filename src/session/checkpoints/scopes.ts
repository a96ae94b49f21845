/** Where a checkpoint looks. */
import { existsSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { isInside, isWithin } from '../../core/text'
import { gitRoot } from '../../host/git'
import { realPath } from '../../host/paths'
import type { Root, Scope, Tree } from './tree'

const MAX_WORKING_PATHS = 200_000
const MAX_NAMED_PATHS = 5000
const NOT_FILES = ['/dev', '/proc', '/sys']

function outermost(roots: Root[]): Root[] {
  const deep = new Set(roots.filter(({ isDeep }) => isDeep).map(({ path }) => path))
  const isBelowDeep = (path: string): boolean => path !== '/' && (deep.has(dirname(path)) || isBelowDeep(dirname(path)))
  return [...new Set(roots.map(({ path }) => path))]
    .filter((path) => !isBelowDeep(path))
    .sort()
    .map((path) => ({ path, isDeep: deep.has(path) }))
}

export function workingScope(folders: readonly string[], own: string[]): Scope {
  // A commit made from a subfolder must be named too.
  const repositories = folders.flatMap((folder) => gitRoot(folder) ?? [])
  const all = [
    ...folders.map((path) => ({ path, isDeep: true })),
    ...repositories.map((root) => ({ path: join(root, '.git'), isDeep: false })),
  ]
  // A worktree lies in Latigo's home, which no folder above it is followed into.
  const roots = [...Map.groupBy(all, ({ path }) => isWithin(own, path)).values()].flatMap(outermost)
  return { roots, maxPaths: MAX_WORKING_PATHS, own: [...own, ...NOT_FILES] }
}

export function repositoryAround(folder: string): Root[] {
  const path = gitRoot(folder)
  return path && path !== folder ? [{ path, isDeep: true }] : []
}

/** A write can go to a link or through it. */
function realNames(path: string): string[] {
  try {
    return [realPath(path), join(realPath(dirname(path)), basename(path))]
  } catch {
    return [] // What cannot be reached cannot be written.
  }
}

const missingAbove = (path: string): string[] =>
  existsSync(dirname(path)) ? [] : [dirname(path), ...missingAbove(dirname(path))]

function isCovered(tree: Tree, path: string): boolean {
  const own = tree.seen.get(path)
  if (own) return own.state.type !== 'file' || !own.state.uncovered
  let above = dirname(path)
  while (above !== '/' && !tree.seen.has(above)) above = dirname(above)
  return tree.seen.has(above) && !tree.seen.get(above)?.closed
}

/** The paths that a call names, with the folders that it may create for them, but for those that `working` covers. */
export function namedScope(named: readonly Root[], working: Tree | undefined, own: string[]): Scope {
  const roots = named
    .flatMap(({ path, isDeep }) => [...new Set(realNames(path))].map((real) => ({ path: real, isDeep })))
    .filter(({ path }) => !isWithin(NOT_FILES, path) || isInside('/dev/shm', path))
    .filter(({ path }) => !working || !(isCovered(working, path) || path.includes('/.git/')))
    .flatMap(({ path, isDeep }) => [
      ...missingAbove(path).map((folder) => ({ path: folder, isDeep: false })),
      { path, isDeep: isDeep || !existsSync(path) },
    ])
  return { roots: outermost(roots), maxPaths: MAX_NAMED_PATHS, own }
}
