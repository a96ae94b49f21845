/** Gets a worktree's files onto its branch: all of them, since a check sees all of them. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { fieldsOf, type Git } from '../host/git'
import type { Site, Stay } from '../runtime'

/** Has git look at the files that it was told to pass over, and refuses those that it cannot commit. */
async function uncover(git: Git, folder: string): Promise<void> {
  const listed = fieldsOf(await git('ls-files', '-z', '-v', '--cached', '--others', '--exclude-standard'))
  const tagged = (tag: RegExp) => listed.filter((line) => tag.test(line)).map((line) => line.slice(2))
  const nested = tagged(/^\?/).find((name) => name.endsWith('/'))
  if (nested) throw new Error(`${nested} is a git repository of its own, so a commit would not hold its files.`)
  const assumed = tagged(/^[a-z]/)
  if (assumed.length > 0) await git('update-index', '--no-assume-unchanged', '--', ...assumed)
  const skipped = tagged(/^[sS]/)
  if (skipped.length === 0) return
  const isSparse = (await git('config', '--bool', '--default', 'false', 'core.sparseCheckout')).trim() === 'true'
  const hidden = skipped.filter((name) => !isSparse || existsSync(join(folder, name)))
  if (hidden.length > 0) await git('update-index', '--no-skip-worktree', '--', ...hidden)
}

export async function commitIn(site: Site, stay: Stay, message: string): Promise<void> {
  const { path, branch } = stay.worktree
  // Opened anew, since the agent may have changed git's configuration.
  const git = await site.gitIn(path)
  await uncover(git, path)
  const [head, ...changes] = fieldsOf(
    await git('status', '-z', '--branch', '--untracked-files=normal', '--ignore-submodules=dirty'),
  )
  const isOnBranch = head?.split('...')[0] === `## ${branch}`
  // An agent that has switched branches has still done its work in these files.
  if (!isOnBranch) await git('symbolic-ref', 'HEAD', `refs/heads/${branch}`)
  if (!isOnBranch || changes.length > 0) await stay.commit(message, git)
}
