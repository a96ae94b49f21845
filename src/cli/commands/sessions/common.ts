/** What the commands that list sessions share. */
import { Option } from 'commander'
import { clip, formatBytes } from '../../../core/text'
import type { Reach, Summary } from '../../../runtime'
import { permissionRequest } from '../../options'
import { wholePositive } from '../../values'
import { inertLine, localTime } from '../format'

export interface ListFlags {
  all?: true
  limit?: number
  json?: true
}

export const DEFAULT_LIMIT = 20

export const allOption = (): Option => new Option('--all', "every folder's, and not only this one's")
export const limitOption = (byDefault: string): Option =>
  new Option('--limit <count>', `at most this many (default: ${byDefault})`).argParser(wholePositive)

export function reachOf({ all }: ListFlags = {}): Reach {
  const { env, cwd } = permissionRequest({}, [])
  return { env, cwd, all }
}

export function sessionLine({ id, updated, bytes, name, firstPrompt, cwd, problem }: Summary, { all }: ListFlags) {
  const about = problem
    ? inertLine(problem)
    : inertLine(`${name ? `[${name}] ` : ''}${firstPrompt ?? '(no prompt)'}`, 80)
  const folder = all && cwd ? `${inertLine(cwd)}  ` : ''
  return `${id.slice(0, 8)}  ${localTime(updated)}  ${formatBytes(bytes).padStart(9)}  ${folder}${about}\n`
}

export const sessionJson = (session: Summary) => ({
  session_id: session.id,
  name: session.name ?? null,
  cwd: session.cwd ?? null,
  created: session.created ?? null,
  updated: new Date(session.updated).toISOString(),
  bytes: session.bytes,
  first_prompt: session.firstPrompt === undefined ? null : clip(session.firstPrompt, 500),
  forked_from: session.forkedFrom ?? null,
  path: session.log,
  problem: session.problem ?? null,
})
