/** The folder that holds one repository's worktrees, with a record of each and the locks on them. */
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { isObject, parseJson } from '../../core/content'
import { refuseVersion } from '../../core/errors'
import { tryLock } from '../../host/lock'
import { namesIn } from '../../host/paths'
import { writeAtomically } from '../../host/write-file'

const VERSION = 1

/** A worktree as it was made, by which work in it is told. */
export interface Made {
  path: string
  /** None if a hook made it. */
  branch?: string | undefined
  /** Its first commit, or for a hook's folder a digest of its listing. Without one, it always counts as work. */
  base?: string | undefined
  /** The links and copies that Latigo put there, each with its stamp. */
  placed: Record<string, string>
}

// No worktree's name begins with a dot.
const records = (shelf: string) => join(shelf, '.records')
const recordFile = (shelf: string, name: string) => join(records(shelf), `${name}.json`)

export function readMade(shelf: string, name: string): Made | undefined {
  const file = recordFile(shelf, name)
  const stored = existsSync(file) ? parseJson(readFileSync(file, 'utf8')) : undefined
  if (!isObject(stored) || typeof stored.path !== 'string' || !isObject(stored.placed)) return undefined
  refuseVersion(file, stored.version, VERSION)
  const { path, branch, base, placed } = stored
  return { path, branch, base, placed } as Made
}

export const saveMade = (shelf: string, name: string, made: Made): void =>
  writeAtomically(recordFile(shelf, name), `${JSON.stringify({ version: VERSION, ...made })}\n`)

export const forgetMade = (shelf: string, name: string): void => rmSync(recordFile(shelf, name), { force: true })

export const namesOn = (shelf: string): string[] =>
  namesIn(records(shelf)).flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? [])

function openLockFile(shelf: string, file: string): { fd: number } & Disposable {
  mkdirSync(records(shelf), { recursive: true, mode: 0o700 })
  const fd = openSync(join(records(shelf), file), 'a', 0o600)
  return { fd, [Symbol.dispose]: () => closeSync(fd) }
}

/** Git reads every worktree's entry while it adds or removes one, and fails on an entry that is half made. */
export async function lockShelf(shelf: string): Promise<Disposable> {
  const lock = openLockFile(shelf, 'lock')
  while (!tryLock(lock.fd)) await sleep(10 + Math.random() * 20)
  return lock
}

export interface Presence {
  /** Whether another agent, in any process, is in the worktree too. */
  hasCompany(): boolean
  end(): void
}

/** Whether an agent other than `own` is in the worktree. For the holder of the shelf's lock. */
export function isAttended(shelf: string, name: string, own?: string): boolean {
  function isLive(file: string): boolean {
    using other = openLockFile(shelf, file)
    if (!tryLock(other.fd)) return true
    rmSync(join(records(shelf), file), { force: true })
    return false
  }
  return namesIn(records(shelf)).some((file) => file !== own && file.startsWith(`${name}@`) && isLive(file))
}

/** Marks a worktree as in use. For the holder of the shelf's lock, as `hasCompany` is. */
export function attend(shelf: string, name: string): Presence {
  const own = `${name}@${crypto.randomUUID()}`
  const held = new DisposableStack()
  tryLock(held.use(openLockFile(shelf, own)).fd)
  held.defer(() => rmSync(join(records(shelf), own), { force: true }))
  return { hasCompany: () => isAttended(shelf, name, own), end: () => held.dispose() }
}
