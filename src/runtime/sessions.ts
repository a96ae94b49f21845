/** Stored sessions, for the surfaces and the model: listing, reading, searching, exporting and pruning. */

import { dirname } from 'node:path'
import type { SettingsRequest } from '../config/settings/sources'
import type { Entry } from '../core/entry'
import type { Env } from '../core/env'
import { maskFor } from '../core/mask'
import type { ToolContext } from '../core/tool'
import { projectFolder } from '../host/app'
import { projectFolders, requireSession, type StoredSession, sessionsIn } from '../session/catalog'
import { type PastPrompt, pastPrompts } from '../session/history'
import { type Pruning, previewPruning } from '../session/prune'
import { searchSessions } from '../session/search'
import { type Summary, summarize } from '../session/summary'
import { readTranscript, type Transcript } from '../session/transcript'
import type { Recalled } from '../tools/session-search'
import { maskOfAllKeys } from './auth'

export { toHtml } from '../session/export/html'
export { toMarkdown } from '../session/export/markdown'
export { prune } from '../session/prune'
export type { Block, CallBlock } from '../session/transcript'
export type { Pruning, Summary }

export interface Reach {
  env: Env
  cwd: string
  /** Every folder's sessions, and not only this one's. */
  all?: boolean | undefined
}

const projectsIn = ({ env, cwd, all }: Reach) => (all ? projectFolders(env) : [projectFolder(env, cwd)])

export function listSessions(reach: Reach, limit: number): { sessions: Summary[]; total: number } {
  const sessions = sessionsIn(projectsIn(reach))
  return { sessions: sessions.slice(0, limit).map(summarize), total: sessions.length }
}

/** As it was logged. */
export const transcriptOf = ({ env, cwd }: Reach, key: string | undefined): Transcript =>
  readTranscript(requireSession(env, cwd, key), maskFor(new Map()))

/** For one that may be passed on, and so is masked with today's keys too. */
export const maskedTranscriptOf = async (
  request: SettingsRequest,
  key: string | undefined,
  child?: string,
  revise?: (entry: Entry) => Entry,
): Promise<Transcript> =>
  readTranscript(requireSession(request.env, request.cwd, key), await maskOfAllKeys(request), child, revise)

export async function search(reach: Reach, text: string, limit: number) {
  const found = await searchSessions(projectsIn(reach), { text, limit, snippets: { count: 2, length: 120 } })
  return { ...found, hits: found.hits.map((hit) => ({ ...hit, session: summarize(hit.session) })) }
}

/** The model's search. Old calls and results are left out, since they may hold what today's rules deny. */
export async function recall(reach: Reach, ownId: string, text: string, context: ToolContext): Promise<Recalled> {
  const { hits, total } = await searchSessions(projectsIn(reach), {
    text,
    limit: 8,
    kinds: ['prompt', 'reply'],
    admits: ({ id, log }) => id !== ownId && context.mayShow(log),
    snippets: { count: 3, length: 600 },
    signal: context.signal,
  })
  const dateOf = ({ updated }: StoredSession) => new Date(updated).toISOString().slice(0, 10)
  return { sessions: hits.map(({ session, snippets }) => ({ id: session.id, date: dateOf(session), snippets })), total }
}

export function previewByKey({ env, cwd }: Reach, keys: readonly string[]): Pruning[] {
  const places = new Map(keys.map((key) => requireSession(env, cwd, key)).map((place) => [place.log, place]))
  return [...places.values()].flatMap(({ id, log }) => sessionsIn([dirname(log)], id)).map(previewPruning)
}

export const previewByAge = (reach: Reach, ms: number): Pruning[] =>
  sessionsIn(projectsIn(reach))
    .filter(({ updated }) => updated < Date.now() - ms)
    .map(previewPruning)

/** Newest first. A session that was adopted brings its prompts along. */
export function promptHistory(reach: Reach, limit: number): PastPrompt[] {
  const here = new Set(sessionsIn([projectFolder(reach.env, reach.cwd)]).map(({ id }) => id))
  return pastPrompts(reach.env)
    .filter(({ cwd, session }) => reach.all || cwd === reach.cwd || here.has(session))
    .take(limit)
    .toArray()
}
