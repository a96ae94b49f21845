/** Reads the current branch from git's files. */
import { readFileSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { gitRoot } from '../host/git'

/** A repository can hold a pipe, or a link to something huge, in such a file's place. */
function readSmall(path: string): string | undefined {
  const stats = statSync(path)
  return stats.isFile() && stats.size < 5000 ? readFileSync(path, 'utf8').trim() : undefined
}

/** The branch, or the short id of a detached head. It runs nothing, so it can be asked often. */
export function branchAt(folder: string): string | undefined {
  const root = gitRoot(folder)
  if (!root) return undefined
  try {
    // In a worktree or a submodule, `.git` is a file that names the folder.
    const gitFolder = readSmall(join(root, '.git'))?.replace(/^gitdir: /, '') ?? '.git'
    const head = readSmall(resolve(root, gitFolder, 'HEAD')) ?? ''
    // With reftable, HEAD holds only a placeholder, whose name starts with a dot.
    return /^ref: refs\/heads\/([^.].*)$/.exec(head)?.[1] ?? /^[0-9a-f]{7}(?=[0-9a-f]{33,}$)/.exec(head)?.[0]
  } catch {
    return undefined
  }
}
