/** Whether a worktree holds work, and how that gets onto its branch. */
import { lstatSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf } from '../../core/errors'
import { count, listOf } from '../../core/text'
import { digest } from '../../host/digest'
import { fieldsOf, type Git, gitlinksIn } from '../../host/git'
import { namesIn } from '../../host/paths'
import { stampOf } from './furnish'
import type { Made } from './shelf'

function listing(folder: string): string[] {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const path = join(folder, name)
      // Merely looking rewrites git's index, while a commit shows in its refs.
      if (path.endsWith('/.git/index')) return []
      return lstatSync(path).isDirectory() ? listing(path) : `${path} ${stampOf(path)}`
    })
}

/** For a folder that a hook made, which need not be git's. */
export const fingerprintOf = (folder: string): string => digest(listing(folder).join('\0'))

/** Git is kept out of these, since each has a configuration of its own that could name a program. */
const submodules = async (git: Git): Promise<string[]> => gitlinksIn(await git('ls-files', '-z', '--stage'))

export const changesIn = async (git: Git, ...options: string[]): Promise<string[]> =>
  fieldsOf(await git('status', '-z', '--no-renames', '--ignore-submodules=dirty', ...options)).map((line) =>
    line.slice(3),
  )

/** Git does not look at a file that is marked `assume-unchanged` or `skip-worktree`. */
const unwatched = async (git: Git): Promise<string[]> =>
  fieldsOf(await git('ls-files', '-z', '-v')).flatMap((line) => /^[a-zS] (.*)$/s.exec(line)?.[1] ?? [])

async function findWork({ path, branch, base, placed }: Made, git: Git): Promise<string[]> {
  if (!base) return ['whatever it held before Latigo entered it']
  if (!branch) return fingerprintOf(path) === base ? [] : ['changed files']
  const isPlaced = (name: string) => Object.hasOwn(placed, name) && placed[name] === stampOf(join(path, name))
  const files = [
    ...(await changesIn(git, '--untracked-files=all', '--ignored')).filter((name) => !isPlaced(name)),
    // Those that a sparse checkout leaves out are marked too, and are not there.
    ...(await unwatched(git)).filter((name) => stampOf(join(path, name))),
    ...(await submodules(git)).filter((name) => namesIn(join(path, name)).length > 0),
  ]
  const commits = Number(await git('rev-list', '--count', 'HEAD', `refs/heads/${branch}`, `^${base}`, '--'))
  return [
    ...(commits === 0 ? [] : [count(commits, 'new commit')]),
    ...(files.length === 0 ? [] : [`${count(files.length, 'file')} not committed (${listOf(files, 5)})`]),
  ]
}

/** In words, or undefined if it is untouched. What cannot be checked counts as work. */
export async function workIn(made: Made, openGit: () => Promise<Git>): Promise<string | undefined> {
  try {
    return (await findWork(made, async (...args) => (await openGit())(...args))).join(' and ') || undefined
  } catch (error) {
    return `what could not be checked (${messageOf(error)})`
  }
}

export const STAND_IN = { 'user.name': 'Latigo', 'user.email': 'latigo@localhost' }

/** Returns whether there was anything to commit, and throws why it could not be done. */
export async function commitAll({ branch, placed }: Made, git: Git, message: string): Promise<boolean> {
  const head = (await git('rev-parse', '--symbolic-full-name', 'HEAD')).trim()
  if (head !== `refs/heads/${branch}`)
    throw new Error(`it has left its branch for ${head === 'HEAD' ? 'a detached HEAD' : head}`)
  if (await git('ls-files', '--unmerged')) throw new Error('it has conflicts that are not resolved')
  const config = new Map(
    fieldsOf(await git('config', '-z', '--list')).map((entry) => entry.split('\n') as [string, string | undefined]),
  )
  const isSparse =
    config.has('core.sparsecheckout') && !/^(false|no|off|0|)$/i.test(config.get('core.sparsecheckout') ?? 'true')
  await git(
    'add',
    '--all',
    ...(isSparse ? ['--sparse'] : []),
    '--',
    '.',
    ...(await submodules(git)).map((name) => `:(exclude,literal)${name}`),
  )
  // A link to `node_modules` is no folder, and so slips past `node_modules/` in .gitignore.
  if (Object.keys(placed).length > 0) await git('update-index', '--force-remove', '--', ...Object.keys(placed))
  if (!(await git('diff-index', '--cached', '--name-only', 'HEAD', '--'))) return false
  const identity = Object.entries(STAND_IN).flatMap(([key, value]) =>
    config.get(key)?.trim() ? [] : ['-c', `${key}=${value}`],
  )
  await git(...identity, 'commit', '--quiet', '--no-gpg-sign', `--message=${message}`)
  return true
}
