/** Of a repository inside a worktree, git commits only a pointer. Its files would go with the worktree. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { Stay } from '../../agents/worktrees'
import type { Worktree } from '../../core/agent'
import { UserError } from '../../core/errors'
import { listOf } from '../../core/text'
import { fieldsOf, type Git, gitlinksIn } from '../../host/git'

/** A submodule is left out, since it can be fetched again. */
async function nestedIn({ path, branch }: Worktree, git: Git): Promise<string[]> {
  const tip = `refs/heads/${branch}`
  const filled = gitlinksIn(await git('ls-tree', '-r', '-d', '-z', '--full-tree', tip)).filter((name) =>
    existsSync(join(path, name, '.git')),
  )
  if (filled.length === 0) return []
  const declared = fieldsOf(await git('config', '-z', '--list', `--blob=${tip}:.gitmodules`).catch(() => ''))
  return filled.filter((name) => !declared.some((entry) => entry.endsWith(`.path\n${name}`)))
}

/** With such a repository on its branch, a commit throws, and the worktree is not removed. */
export function refusingNested(stay: Stay, git: Git): Stay {
  async function refuse(): Promise<void> {
    const nested = await nestedIn(stay.worktree, git)
    if (nested.length > 0)
      throw new UserError(
        `a branch cannot hold the files of a git repository inside it: ${listOf(nested, 5)}. Leave no .git there, or make it a submodule.`,
      )
  }
  return {
    ...stay,
    async commit(...args) {
      const hasCommitted = await stay.commit(...args)
      await refuse()
      return hasCommitted
    },
    remove: (how) => refuse().then(() => stay.remove(how)),
  }
}
