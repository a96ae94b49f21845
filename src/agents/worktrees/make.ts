/** Makes a worktree with git, and takes it away again. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../../core/errors'
import type { Git } from '../../host/git'
import { furnish } from './furnish'
import type { Made } from './shelf'

interface Recipe {
  baseRef: 'head' | 'fresh'
  links: readonly string[]
  sparsePaths: readonly string[]
}

export interface Repository {
  /** The root of the checkout, or of the worktree, that it is made from. */
  origin: string
  shelf: string
  recipe: Recipe
  gitIn(folder: string): Promise<Git>
  warn(message: string): void
}

const commitOf = (git: Git, ref: string): Promise<string | undefined> =>
  git('rev-parse', '--verify', '--quiet', `${ref}^{commit}`).then(
    (output) => output.trim(),
    () => undefined,
  )

/** The commit that a new worktree starts from. */
export async function startingPoint({ origin, recipe, gitIn, warn }: Repository): Promise<string> {
  if (!existsSync(join(origin, '.git')))
    throw new UserError(
      `A worktree needs a git repository, and ${origin} is in none. Work without one, or run git init and commit.`,
    )
  const git = await gitIn(origin)
  // This says why, should git refuse the repository itself.
  await git('rev-parse', '--git-dir')
  const fresh = recipe.baseRef === 'fresh' ? await commitOf(git, 'refs/remotes/origin/HEAD') : undefined
  const commit = fresh ?? (await commitOf(git, 'HEAD'))
  if (!commit)
    throw new UserError(
      `A worktree starts from a commit, and ${origin} has none yet. Work without one, or commit first.`,
    )
  if (recipe.baseRef === 'fresh' && !fresh)
    warn('worktree.baseRef is "fresh", but there is no origin/HEAD, so the worktree starts from HEAD.')
  return commit
}

/** `earlier` is the record of one whose folder has gone. A branch that is left is taken up as it stands. */
export async function makeWorktree(
  repository: Repository,
  name: string,
  commit: string,
  earlier?: Made,
): Promise<Made> {
  const { origin, shelf, recipe, gitIn, warn } = repository
  const [path, branch] = [join(shelf, name), `worktree-${name}`]
  const git = await gitIn(origin)
  // Git may still list it.
  if (earlier) await git('worktree', 'remove', '--force', path).catch(() => {})
  const isNew = !(await commitOf(git, `refs/heads/${branch}`))
  const made: Made = { path, branch, base: isNew ? commit : earlier?.base, placed: {} }
  // The files come in a second step, under the configuration that holds in the worktree itself.
  await git('worktree', 'add', '--quiet', '--no-checkout', ...(isNew ? ['-b', branch, path, commit] : [path, branch]))
  try {
    const inside = await gitIn(path)
    if (recipe.sparsePaths.length > 0) await inside('sparse-checkout', 'set', '--cone', '--', ...recipe.sparsePaths)
    await inside('reset', '--quiet', '--hard', '--no-recurse-submodules')
    return { ...made, placed: await furnish({ origin, path, git, links: recipe.links, warn }) }
  } catch (error) {
    await removeWorktree(git, isNew ? made : { ...made, branch: undefined }).catch(() => {})
    throw error
  }
}

export async function removeWorktree(git: Git, { path, branch }: Made): Promise<void> {
  await git('worktree', 'remove', '--force', path)
  // Git refuses one that has been checked out elsewhere since, and then it is somebody else's.
  if (branch) await git('branch', '--delete', '--force', branch).catch(() => {})
}
