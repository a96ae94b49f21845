/** Which worktree a session is in. It is kept beside the log, since a rewind does not move the agent. */
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { isObject, parseJson } from '../../core/content'
import { refuseVersion, UserError } from '../../core/errors'
import { projectFolder } from '../../host/app'
import { writeAtomically } from '../../host/write-file'
import { sessionsIn } from '../../session/catalog'
import type { SessionPlace } from '../../session/place'
import type { SessionOptions } from '../options'

const VERSION = 1

export interface Choice {
  name: string
  /** The user chose it with `--worktree`, so the agent may not leave unasked. */
  isUsers: boolean
}

const fileOf = ({ folder }: SessionPlace) => join(folder, 'worktree.json')

export function storedChoice(place: SessionPlace): Choice | undefined {
  const file = fileOf(place)
  if (!existsSync(file)) return undefined
  const stored = parseJson(readFileSync(file, 'utf8'))
  if (!isObject(stored) || typeof stored.name !== 'string')
    throw new UserError(`${file} is damaged. Delete it, and resume with --worktree NAME to go back to the worktree.`)
  refuseVersion(file, stored.version, VERSION)
  return { name: stored.name, isUsers: stored.isUsers === true }
}

export const forgetChoice = (place: SessionPlace): void => rmSync(fileOf(place), { force: true })

export function storeChoice(place: SessionPlace, choice: Choice): void {
  mkdirSync(place.folder, { recursive: true, mode: 0o700 })
  writeAtomically(fileOf(place), `${JSON.stringify({ version: VERSION, ...choice })}\n`)
}

/** With a worktree's name, `--continue` means the last session in that worktree, if it has had one. */
export function continuedIn(options: SessionOptions): SessionOptions {
  const { worktree, session, env, cwd } = options
  if (typeof worktree !== 'string' || session.from !== 'latest') return options
  const last = sessionsIn([projectFolder(env, cwd)]).find((place) => storedChoice(place)?.name === worktree.normalize())
  return last ? { ...options, session: { ...session, from: { key: last.id } } } : options
}
