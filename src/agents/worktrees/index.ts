/** One agent's stay in a worktree: entering it, made if need be, and leaving it. */
import { existsSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import type { Worktree } from '../../core/agent'
import { messageOf, UserError } from '../../core/errors'
import type { FireHooks } from '../../core/extension'
import { isInside, oneLine } from '../../core/text'
import type { Git } from '../../host/git'
import { realPath, statPath } from '../../host/paths'
import { makeWorktree, type Repository, removeWorktree, startingPoint } from './make'
import { attend, forgetMade, lockShelf, type Made, readMade, saveMade } from './shelf'
import { changesIn, commitAll, fingerprintOf, workIn } from './work'

export interface Stay {
  name: string
  worktree: Worktree
  /** What its agent should know of how it came to be. */
  remarks: string[]
  /** In words, or undefined if it is untouched. */
  work(): Promise<string | undefined>
  /** Returns whether there was anything to commit. */
  commit(message: string, git?: Git): Promise<boolean>
  /** With whatever it holds, and by default its branch. Throws why it could not. */
  remove(how?: { keepsBranch: boolean }): Promise<void>
  /** Lets go of it, kept or not. */
  end(): void
}

function checkedName(given: string): string {
  const name = given.normalize()
  if (/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,59}$/u.test(name) && !/\.\.|\.(lock)?$/.test(name)) return name
  throw new UserError(
    `"${oneLine(given, 80)}" cannot name a worktree. Use up to 60 letters, digits, dots, dashes and underscores, as in fix-login.`,
  )
}

/** Undefined if there is no such hook. */
async function madeByHook(fire: FireHooks, name: string, origin: string): Promise<Made | undefined> {
  const { blocked, specific } = await fire('WorktreeCreate', undefined, { name })
  if (blocked) throw new UserError(`The WorktreeCreate hook made no worktree: ${blocked}`)
  if (specific.worktreePath === undefined) return undefined
  const printed = String(specific.worktreePath)
  const path = isAbsolute(printed) && statPath(printed)?.isDirectory() && realPath(printed)
  if (!path || isInside(path, origin))
    throw new UserError(
      `The WorktreeCreate hook must print the absolute path of a folder that it made, and it printed "${oneLine(printed, 200)}".`,
    )
  return { path, base: fingerprintOf(path), placed: {} }
}

async function remarksOn({ origin, gitIn }: Repository, { branch }: Made, isNew: boolean): Promise<string[]> {
  if (!isNew) return ['It was there already, and may hold earlier work.']
  const changes = branch ? await changesIn(await gitIn(origin), '--untracked-files=normal').catch(() => []) : []
  return changes.length > 0 ? [`${origin} has uncommitted changes, which are not in the worktree.`] : []
}

/** `from` is the hooks that may make and remove it, or a commit, at which only git will do. */
export async function enterWorktree(repository: Repository, given: string, from: FireHooks | string): Promise<Stay> {
  const [start, fire] = typeof from === 'string' ? [from] : [undefined, from]
  const { origin, shelf, gitIn } = repository
  const name = checkedName(given)
  function existing(): Made | undefined {
    const known = readMade(shelf, name)
    if (known && existsSync(known.path)) return known
    // Its record was lost, or Latigo died while making it.
    const path = join(shelf, name)
    return existsSync(join(path, '.git')) ? { path, branch: `worktree-${name}`, placed: {} } : undefined
  }

  const isNew = !existing()
  const hooked = isNew && fire ? await madeByHook(fire, name, origin) : undefined
  // Ahead of the lock, so that a refusal leaves nothing behind.
  const commit = start ?? (isNew && !hooked ? await startingPoint(repository) : undefined)
  async function claim() {
    using _ = await lockShelf(shelf)
    const made =
      hooked ??
      existing() ??
      (await makeWorktree(repository, name, commit ?? (await startingPoint(repository)), readMade(shelf, name)))
    saveMade(shelf, name, made)
    return { made, presence: attend(shelf, name) }
  }
  const { made, presence } = await claim()
  const { path, branch } = made

  async function remove({ keepsBranch = false } = {}): Promise<void> {
    using _ = await lockShelf(shelf)
    if (presence.hasCompany()) throw new UserError('another session is working in it')
    if (branch) await removeWorktree(await gitIn(origin), keepsBranch ? { ...made, branch: undefined } : made)
    else await fire?.('WorktreeRemove', undefined, { worktree_path: path })
    if (existsSync(path)) throw new UserError('a hook made it, and no WorktreeRemove hook removed it')
    forgetMade(shelf, name)
  }

  return {
    name,
    worktree: { path, branch, origin },
    remarks: start ? [] : await remarksOn(repository, made, isNew),
    work: () =>
      existsSync(path) ? workIn(made, () => gitIn(path)) : Promise.resolve('nothing, as its folder has gone'),
    commit: async (message, git) => !!branch && commitAll(made, git ?? (await gitIn(path)), message),
    remove,
    end: presence.end,
  }
}

/** Removes it if it is untouched. Otherwise returns why it stays. */
export async function removeIfUntouched(stay: Stay): Promise<string | undefined> {
  const work = await stay.work()
  if (work) return `it holds ${work}`
  return stay.remove().then(() => undefined, messageOf)
}
