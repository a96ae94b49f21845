/** Finds transcripts in Claude Code's folder. */
import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { JsonObject } from '../../core/content'
import type { Env } from '../../core/env'
import { isUuid } from '../../core/text'
import { claudeHome, claudeKey } from '../../host/app'
import { linesForward } from '../../host/lines'
import { namesIn } from '../../host/paths'
import { parseRecord, titleOf } from './record'

export const claudeProjects = (env: Env): string => join(claudeHome(env), 'projects')

const newestFirst = (paths: string[]): string[] =>
  paths
    .flatMap((path) => {
      const stats = statSync(path, { throwIfNoEntry: false })
      return stats?.isFile() ? [{ path, updated: stats.mtimeMs }] : []
    })
    .sort((a, b) => b.updated - a.updated)
    .map(({ path }) => path)

function transcriptsIn(env: Env, isKey: (key: string) => boolean, isId: (id: string) => boolean): string[] {
  const projects = claudeProjects(env)
  return newestFirst(
    namesIn(projects)
      .filter(isKey)
      .flatMap((key) =>
        namesIn(join(projects, key))
          .filter((name) => name.endsWith('.jsonl') && isId(name.slice(0, -6)))
          .map((name) => join(projects, key, name)),
      ),
  )
}

/** The records whose line matches, and none from a file that cannot be read: whoever imports it says why. */
function* recordsIn(path: string, pattern: RegExp): Generator<JsonObject> {
  try {
    for (const { text } of linesForward(path)) if (pattern.test(text)) yield parseRecord(text) ?? {}
  } catch {
    return
  }
}

const startFolder = (path: string) => recordsIn(path, /"cwd"/).find((record) => record.cwd)?.cwd

const nameOf = (path: string) => [...recordsIn(path, /"(custom-title|agent-name)"/).map(titleOf)].findLast(Boolean)

/** Newest first. Several folders can share a key, so the transcript's own word decides. */
export function folderTranscripts(env: Env, cwd: string): string[] {
  const { key, isCut } = claudeKey(cwd)
  const isKey = (name: string) => (isCut ? name.startsWith(key) : name === key)
  return transcriptsIn(env, isKey, isUuid).filter((path) => (startFolder(path) ?? cwd) === cwd)
}

/** By its id in any folder, or by the latest use of its name in this one. */
export function findTranscript(env: Env, cwd: string, key: string): string | undefined {
  const id = key.toLowerCase()
  if (!isUuid(id)) return folderTranscripts(env, cwd).find((path) => nameOf(path) === key.trim().normalize())
  return transcriptsIn(
    env,
    () => true,
    (each) => each === id,
  )[0]
}
