/** An attempt's worktree: what it starts from, and what it leaves on its branch. */

import type { BoardTask, Claim, Work } from '../core/board'
import { messageOf } from '../core/errors'
import { once } from '../core/memoize'
import { clip, listOf, oneLine } from '../core/text'
import { fieldsOf, type Git } from '../host/git'
import type { Site, Stay } from '../runtime'
import { TaskError } from './blame'
import { commitIn } from './commit'
import type { Worker } from './ports'

const MOST_DIFF = 200_000
const NAMES_SHOWN = 20
const TEST =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)\/|(^|[/._-])(tests?|spec|conftest)[._-][^/]*$|[a-z\d](Tests?|Spec)\.\w+$/
const SCRIPT = /\.(sh|bash|zsh)$/
const DIFF = [
  'diff',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--no-renames',
  '--src-prefix=a/',
  '--dst-prefix=b/',
]

export interface Workspace {
  stay: Stay
  branch: string
  /** Whether it holds what an earlier attempt left. */
  isCarriedOn: boolean
  /** Puts the files as they now are on the branch. */
  commit(): Promise<void>
  /** Commits that `run` makes do not stay on the branch. */
  withBranchHeld<Result>(run: () => Promise<Result>): Promise<Result>
  /** As of the last commit. */
  describe(): Promise<Pick<Work, 'branch' | 'commit' | 'start' | 'changedTests' | 'diff'> & { files: string[] }>
}

const headOf = async (git: Git) => (await git('rev-parse', 'HEAD')).trim()
const isHash = (text: string) => /^[\da-f]{40,64}$/.test(text)

/** Whether they are all here, or could be fetched. */
async function obtain({ site, remote }: Worker, commits: string[]): Promise<boolean> {
  if (!commits.every(isHash)) return false
  const areHere = () =>
    site.git('rev-list', '--quiet', '--no-walk', ...commits, '--').then(
      () => true,
      () => false,
    )
  return (await areHere()) || (!!(await remote?.fetch(commits)) && areHere())
}

/** Returns the files in conflict, and then leaves the worktree as it was. */
async function merge({ signature }: Site, git: Git, commit: string, message: string): Promise<string[]> {
  try {
    const plainly = ['--ff', '--no-edit', '--no-gpg-sign', '--no-verify-signatures', '--no-rerere-autoupdate']
    await git(...signature, 'merge', '--quiet', ...plainly, `--message=${message}`, commit)
    return []
  } catch (error) {
    const files = fieldsOf(await git('diff', '-z', '--name-only', '--diff-filter=U'))
    if (files.length === 0) throw new TaskError(`${message}: ${messageOf(error)}`)
    await git('merge', '--abort')
    return files
  }
}

async function mergeDependencies(site: Site, git: Git, { task, dependencies }: Claim): Promise<void> {
  for (const [index, { id, work }] of dependencies.entries()) {
    const files = work ? await merge(site, git, work.commit, `Merge task ${id}`) : []
    if (files.length === 0) continue
    const rivals: string[] = []
    for (const earlier of dependencies.slice(0, index)) {
      const changed = earlier.work && (await git(...DIFF, '-z', '--name-only', `${task.base}...${earlier.work.commit}`))
      if (fieldsOf(changed ?? '').some((file) => files.includes(file))) rivals.push(`task ${earlier.id}`)
    }
    throw new TaskError(
      `The work of task ${id} conflicts with ${rivals.join(' and ') || 'the base commit'} in ${listOf(files, NAMES_SHOWN)}. Their branches are kept: merge them, and add the task again from there.`,
    )
  }
}

const subjectOf = ({ id, prompt }: BoardTask, attempt: number) =>
  `${oneLine(prompt.replaceAll('\0', ''), 72)}\n\nTask ${id}, attempt ${attempt}.`

/** `resumed` is this attempt's own work, from before a question. `carried` is an earlier one's, to build on if it can be had. */
export async function openWorkspace(
  worker: Worker,
  claim: Claim,
  { resumed, carried }: Record<'resumed' | 'carried', Work | undefined>,
): Promise<Workspace> {
  const { site, remote } = worker
  const { task, lease, dependencies } = claim
  const needed = resumed
    ? [resumed.commit, resumed.start]
    : [task.base, ...dependencies.flatMap(({ work }) => work?.commit ?? [])]
  if (!(await obtain(worker, needed)))
    throw new TaskError(
      `It starts from ${listOf(needed, NAMES_SHOWN)}, and not all of that is in this repository${remote ? ' or its remote' : ''}.`,
    )
  const stay = await site.enter(`task-${task.id}-${lease.attempt}`, resumed?.commit ?? task.base)
  const { path, branch = '' } = stay.worktree
  let start = resumed?.start ?? task.base
  let isCarriedOn = false
  const openGit = once(() => site.gitIn(path))
  const git: Git = async (...args) => (await openGit())(...args)
  try {
    // Its branch here is behind, if another machine has had it since.
    if (resumed) await git('merge', '--quiet', '--ff-only', '--no-verify-signatures', resumed.commit)
    else if (dependencies.length > 0) {
      await mergeDependencies(site, git, claim)
      start = await headOf(git)
    }
    if (carried && (await obtain(worker, [carried.commit])))
      isCarriedOn = (await merge(site, git, carried.commit, `Carry on from ${carried.branch}`)).length === 0
  } catch (error) {
    await stay.remove({ keepsBranch: !!resumed }).catch(() => {})
    stay.end()
    throw error
  }

  const inCheck = (task.check ?? '').split(/[\s;&|()'"]+/).map((word) => word.replace(/^\.\//, ''))
  // A script that the check runs is a test too, and a file that it only looks at is the work.
  const isTest = (file: string) => TEST.test(file) || (SCRIPT.test(file) && inCheck.includes(file))
  const tip = async () => (await site.git('rev-parse', `refs/heads/${branch}`)).trim()
  return {
    stay,
    branch,
    isCarriedOn,
    commit: () => commitIn(site, stay, subjectOf(task, lease.attempt)),
    async withBranchHeld(run) {
      const before = await tip()
      try {
        return await run()
      } finally {
        await site.git('update-ref', `refs/heads/${branch}`, before)
      }
    },
    async describe() {
      const commit = await tip()
      const between = async (...how: string[]) =>
        commit === start ? '' : site.git(...DIFF, ...how, start, commit, '--')
      const [listing, patch] = await Promise.all([between('-z', '--name-status'), between().catch(messageOf)])
      const changes = [...listing.matchAll(/(\w)\0([^\0]+)\0/g)].map(([, how, file = '']) => ({ how, file }))
      return {
        branch,
        commit,
        start,
        files: changes.map(({ file }) => file),
        changedTests: changes.filter(({ how, file }) => how !== 'A' && isTest(file)).map(({ file }) => file),
        diff: clip(site.mask.value(patch).replaceAll('\0', ''), MOST_DIFF),
      }
    },
  }
}
