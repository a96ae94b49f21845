/** The parts of a repository that a commit writes, and those that could make git run a program. */
import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import { mainCheckout } from '../git'
import { findBelow } from './find'

const isFolder = (path: string) => lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false

/** Outside `folder`, if that is a linked worktree or a part of the repository. Never a link, which a command could plant. */
export function gitFolderOf(folder: string): string[] {
  const checkout = mainCheckout(folder)
  return checkout && isFolder(join(checkout, '.git')) ? [join(checkout, '.git')] : []
}

/** `dotGit` is a repository's folder, or the file that points to one. */
export async function gitControls(dotGit: string): Promise<string[]> {
  if (!isFolder(dotGit)) return [dotGit]
  const existing = await findBelow(dotGit, {
    depth: 8,
    matches: (_, name) => /^(hooks|config|config\.worktree|commondir|gitdir)$/.test(name),
    skips: (name) => /^(objects|refs|logs|lfs|rr-cache)$/.test(name),
  })
  return [join(dotGit, 'hooks'), ...existing]
}
