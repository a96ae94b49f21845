/** Gives the sessions of a folder that has moved to its new path. */
import { existsSync, mkdirSync, renameSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import type { Env } from '../core/env'
import { UserError } from '../core/errors'
import { projectFolder } from '../host/app'
import { realPath } from '../host/paths'
import { findSession, projectFolders, sessionsIn } from './catalog'
import { placeOf, type SessionPlace, updateMeta } from './place'
import { readHeader } from './read'
import { summarize } from './summary'
import { lockSession } from './writer'

/** Folders that have sessions and no longer exist. */
export const lostFolders = (env: Env): { folder: string; sessions: number }[] =>
  projectFolders(env).flatMap((project) => {
    const sessions = sessionsIn([project])
    const folder = sessions
      .values()
      .map((each) => summarize(each).cwd)
      .find(Boolean)
    return folder && !existsSync(folder) ? [{ folder, sessions: sessions.length }] : []
  })

function sessionsOf(env: Env, cwd: string, key: string): SessionPlace[] {
  // A link left at the old path leads here, so the path is also tried as written.
  const paths = new Set([resolve(cwd, key), realPath(resolve(cwd, key))])
  const ofFolder = sessionsIn([...paths].map((path) => projectFolder(env, path)))
  const found = ofFolder.length > 0 ? ofFolder : [findSession(env, cwd, key) ?? []].flat()
  if (found.length > 0) return found
  throw new UserError(
    `"${key}" is not a folder with sessions, nor a session's id. To see both: latigo sessions list --all`,
  )
}

/** `key` is the old path, or one session's id. If any of them is locked or unreadable, none moves. Returns how many did. */
export function adoptSessions(env: Env, cwd: string, key: string): number {
  const project = projectFolder(env, cwd)
  const moving = sessionsOf(env, cwd, key).filter(({ log }) => dirname(log) !== project)
  using locks = new DisposableStack()
  for (const from of moving) {
    locks.defer(lockSession(from).close)
    readHeader(from.log)
    if (existsSync(placeOf(project, from.id).log)) throw new UserError(`This folder already has a session ${from.id}.`)
  }
  for (const from of moving) {
    const to = placeOf(project, from.id)
    mkdirSync(project, { recursive: true, mode: 0o700 })
    // The log goes last, so that a move that was cut short can be run again.
    if (existsSync(from.folder)) renameSync(from.folder, to.folder)
    updateMeta(to, { cwd })
    renameSync(from.log, to.log)
  }
  return moving.length
}
