/** The only code that deletes a stored session. */
import { closeSync, openSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { Env } from '../core/env'
import { messageOf } from '../core/errors'
import { latigoHome } from '../host/app'
import { tryLock } from '../host/lock'
import { projectFolders, type StoredSession } from './catalog'
import { forgetPrompts } from './history'
import { forgetDeparted } from './search'
import { type Summary, summarize } from './summary'

export interface Pruning extends Summary {
  /** Why it stays, if it does. */
  obstacle?: string | undefined
}

/** Runs `action` under the session's lock, or says why it cannot. */
function whileIdle(session: StoredSession, action?: () => void): string | undefined {
  let fd: number | undefined
  try {
    fd = openSync(session.log, 'r+')
    if (!tryLock(fd)) return 'It is open in another Latigo process.'
    if (statSync(session.log).size !== session.bytes) return 'It has been used since it was chosen.'
    action?.()
    return undefined
  } catch (error) {
    return messageOf(error)
  } finally {
    if (fd !== undefined) closeSync(fd)
  }
}

/** A file that is not ours, or is a later Latigo's, is never deleted. */
export function previewPruning(session: StoredSession): Pruning {
  const summary = summarize(session)
  return { ...summary, obstacle: summary.problem ?? whileIdle(session) }
}

function remove(env: Env, { id, log, folder }: StoredSession): void {
  // The log goes last, so that a prune that fails can be run again.
  for (const path of [folder, join(latigoHome(env), 'plans', `${id}.md`), log])
    rmSync(path, { recursive: true, force: true })
}

/** For sessions whose preview found no obstacle. Each is checked again, since the user may have taken a while. */
export async function prune(env: Env, sessions: readonly Summary[], warn: (message: string) => void) {
  const results = sessions.map((each): Pruning => ({ ...each, obstacle: whileIdle(each, () => remove(env, each)) }))
  const gone = new Set(results.filter(({ obstacle }) => !obstacle).map(({ id }) => id))
  try {
    forgetPrompts(env, gone)
  } catch (error) {
    warn(`Their prompts are still in the prompt history: ${messageOf(error)}`)
  }
  // Every project, since a session may have been indexed in another before it moved.
  for (const project of projectFolders(env))
    await forgetDeparted(project).catch((error) => warn(`${messageOf(error)}. It may still hold pruned text.`))
  return results
}
