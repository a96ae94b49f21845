/** Lists and finds stored sessions, by their files' names and first lines alone. */
import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { textOf } from '../core/content'
import type { Env } from '../core/env'
import { messageOf, UserError } from '../core/errors'
import { isUuid } from '../core/text'
import { latigoHome, projectFolder } from '../host/app'
import { namesIn } from '../host/paths'
import { isVisitors, type Meta, placeOf, readMeta, type SessionPlace } from './place'
import { entriesForward, readHeader } from './read'

export interface StoredSession extends SessionPlace {
  /** In milliseconds since 1970. */
  updated: number
  bytes: number
}

export interface Description extends Meta {
  created?: string | undefined
  firstPrompt?: string | undefined
  /** Why the log cannot be read, if it cannot. */
  problem?: string
}

/** A prompt follows the epoch and a few notices. */
const ENTRIES_AHEAD_OF_PROMPT = 20
const SHORTEST_PREFIX = 8

const newestFirst = (a: StoredSession, b: StoredSession) => b.updated - a.updated

export const projectFolders = (env: Env): string[] => {
  const projects = join(latigoHome(env), 'projects')
  return namesIn(projects).map((name) => join(projects, name))
}

/** Newest first. */
export const sessionsIn = (projects: readonly string[], idPrefix = ''): StoredSession[] =>
  projects
    .flatMap((project) =>
      namesIn(project)
        .filter((name) => name.startsWith(idPrefix) && name.endsWith('.jsonl') && isUuid(name.slice(0, -6)))
        .flatMap((name) => {
          const place = placeOf(project, name.slice(0, -6))
          const stats = statSync(place.log, { throwIfNoEntry: false })
          return stats ? [{ ...place, updated: stats.mtimeMs, bytes: stats.size }] : []
        }),
    )
    .sort(newestFirst)

/** The folder that the session belongs to, unless its header is lost. */
export const folderOf = (place: SessionPlace): string | undefined => readMeta(place).cwd ?? readHeader(place.log)?.cwd

function firstPrompt(log: string): string | undefined {
  for (const { entry } of entriesForward(log).take(ENTRIES_AHEAD_OF_PROMPT))
    if (entry.kind === 'user') return textOf(entry.content)
  return undefined
}

export function describe(place: SessionPlace): Description {
  try {
    const { cwd, created } = readHeader(place.log) ?? {}
    return { cwd, created, ...readMeta(place), firstPrompt: firstPrompt(place.log) }
  } catch (error) {
    return { problem: messageOf(error) }
  }
}

/** By its id, by the latest use of its name in this folder, or by the start of its id. An id is found in any folder. */
export function findSession(env: Env, cwd: string, key: string): SessionPlace | undefined {
  const project = projectFolder(env, cwd)
  const id = key.toLowerCase()
  if (isUuid(id) && existsSync(placeOf(project, id).log)) return placeOf(project, id)
  const named = sessionsIn([project]).find((each) => readMeta(each).name === key.trim().normalize())
  if (named || id.length < SHORTEST_PREFIX) return named
  const [found, ...others] = sessionsIn(projectFolders(env), id)
  if (others.some((other) => other.id !== found?.id))
    throw new UserError(`Several sessions' ids start with "${key}". Give more of the id.`, 'session')
  return found
}

/** A run that could not write its log leaves an empty one. A visitor's or a worker's is not where the user left off. */
export const latestSession = (env: Env, cwd: string): SessionPlace | undefined =>
  sessionsIn([projectFolder(env, cwd)]).find((each) => each.bytes > 0 && !isVisitors(each) && !readMeta(each).runBy)

export const noSuchSession = (key: string): UserError =>
  new UserError(
    `No session has the id "${key}", and none in this folder has that name. To see them: latigo sessions list`,
    'session',
  )

/** The session with this id or name, or else the folder's latest. */
export function requireSession(env: Env, cwd: string, key: string | undefined): SessionPlace {
  const found = key === undefined ? latestSession(env, cwd) : findSession(env, cwd, key)
  if (found) return found
  throw key === undefined
    ? new UserError('This folder has no sessions. If it has moved, see: latigo sessions adopt')
    : noSuchSession(key)
}
