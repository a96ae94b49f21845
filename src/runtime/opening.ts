/** Turns the user's choice of session into the log to open. */
import { existsSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import type { Env } from '../core/env'
import { UserError } from '../core/errors'
import { projectFolder } from '../host/app'
import { realPath } from '../host/paths'
import { quote } from '../host/shell/dialects'
import { findSession, folderOf, latestSession, noSuchSession, projectFolders } from '../session/catalog'
import type { Opening } from '../session/log'
import { isVisitors, placeOf, type SessionPlace, updateMeta } from '../session/place'
import type { SessionChoice } from './options'

interface Where {
  env: Env
  cwd: string
}

async function sourceOf(
  { from, isEphemeral }: SessionChoice,
  where: Where,
  warn: (message: string) => void,
): Promise<SessionPlace | undefined> {
  const { env, cwd } = where
  if (from === 'new') return undefined
  if (from === 'latest') return latestSession(env, cwd)
  const found =
    findSession(env, cwd, from.key) ??
    (await (await import('./import')).importToResume({ key: from.key, isEphemeral }, where, warn))
  if (found) return found
  throw noSuchSession(from.key)
}

/** A session of a folder that still exists would go on in the wrong tree. One whose folder is gone has probably moved. */
function admitForeign(source: SessionPlace, cwd: string, warn: (message: string) => void): void {
  const folder = folderOf(source)
  if (!folder || folder === cwd) return
  if (existsSync(folder))
    throw new UserError(
      `The session ${source.id} belongs to ${folder}. Resume it there, or add --fork-session to carry on in a copy here.`,
      'session',
    )
  warn(
    `This session began in ${folder}, which is gone. If it moved here, bring its sessions along, for --continue and undo: latigo sessions adopt ${quote(folder)}`,
  )
}

const isTaken = (id: string, env: Env) => projectFolders(env).some((project) => existsSync(placeOf(project, id).log))

export async function chooseLog(
  choice: SessionChoice,
  where: Where,
  warn: (message: string) => void,
): Promise<Opening> {
  const { env, cwd } = where
  const project = projectFolder(env, cwd)
  const source = await sourceOf(choice, where, warn)
  const resumed = choice.fork ? undefined : source
  // Their words would be obeyed with the owner's rights, and they would read what the owner's files add to it.
  if (resumed && !choice.isForVisitors && isVisitors(resumed))
    throw new UserError(
      `The session ${resumed.id} is a conversation that others have with the gateway. To carry on in a copy, with their words and your rights, add --fork-session.`,
      'session',
    )
  if (resumed && dirname(resumed.log) !== project) admitForeign(resumed, cwd, warn)
  if (choice.id && isTaken(choice.id, env))
    throw new UserError(`The session id ${choice.id} is already in use. To carry that session on, use --resume.`)

  const id = resumed?.id ?? choice.id ?? crypto.randomUUID()
  const place = resumed ?? placeOf(project, id)
  if (choice.isForVisitors && !isVisitors(place)) updateMeta(place, { audience: 'visitors' })
  if (!choice.isEphemeral) return { place, cwd, source, name: choice.name }
  const folder = join(realPath(tmpdir()), `latigo-${crypto.randomUUID()}`)
  return { place: { ...placeOf(folder, id), folder }, cwd, source, isEphemeral: true }
}
