/** The stored sessions of every folder, for a surface that chooses among them itself. */
import type { Env } from '../core/env'
import { projectFolders, type StoredSession, sessionsIn } from '../session/catalog'
import { type Found, type Search, searchSessions } from '../session/search'

export { summarize } from '../session/summary'

/** Newest first. */
export const allSessions = (env: Env, idPrefix?: string): StoredSession[] => sessionsIn(projectFolders(env), idPrefix)

export const searchAll = (env: Env, search: Search): Promise<Found> => searchSessions(projectFolders(env), search)
