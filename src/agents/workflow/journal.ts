/** A run's file: a line for each attempt's start, each finished call, and each attempt's end. */
import { appendFileSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Ending, Worktree } from '../../core/agent'
import { isObject, parseOwnJson } from '../../core/content'
import { UserError } from '../../core/errors'
import { listOf } from '../../core/text'
import { namesIn } from '../../host/paths'
import type { Program } from './wire'

const VERSION = 1

export interface Finished {
  /** The digest of what was asked, and how many times the script had asked that before. */
  slot: string
  value: unknown
  worktree?: Worktree | undefined
}

type Start = { kind: 'start'; name: string } & Program
type End = { kind: 'end'; status: Ending; summary: string; logs: string[] }
export type JournalLine = Start | ({ kind: 'call' } & Finished) | End

export interface StoredRun {
  id: string
  /** Of the last attempt. */
  start: Start
  /** None while it runs, or if its process died. */
  end: End | undefined
  /** In the order in which they finished. */
  finished: Finished[]
}

export const fileOf = (folder: string, id: string): string => join(folder, `${id}.jsonl`)

export const newRunId = (): string => `w${crypto.randomUUID().replaceAll('-', '').slice(0, 11)}`

export const runIds = (folder: string): string[] =>
  namesIn(folder).flatMap((name) => /^(w\w+)\.jsonl$/.exec(name)?.[1] ?? [])

/** Once it returns, the line survives the death of the process. */
export function record(folder: string, id: string, line: JournalLine): void {
  const file = fileOf(folder, id)
  if (line.kind === 'start') mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  // The line feed comes first, so that a torn line cannot spoil the next.
  appendFileSync(file, `\n${JSON.stringify({ version: VERSION, ...line })}`, { mode: 0o600 })
}

/** A damaged line costs only itself. */
export function readRun(folder: string, id: string): StoredRun {
  const ids = runIds(folder)
  if (!ids.includes(id))
    throw new UserError(`This session has no workflow run "${id}". Its runs are: ${listOf(ids, 20) || 'none'}.`)
  const file = fileOf(folder, id)
  const lines = readFileSync(file, 'utf8').split('\n').map(parseOwnJson).filter(isObject)
  if (lines.some(({ version }) => Number(version) > VERSION))
    throw new UserError(`${file} was written by a newer Latigo. Upgrade to resume that run.`)
  const all = lines as unknown as JournalLine[]
  const start = all.findLast((line): line is Start => line.kind === 'start' && typeof line.script === 'string')
  if (!start) throw new UserError(`${file} is damaged, and has lost its script. Start the workflow anew.`)
  return {
    id,
    start,
    end: all.slice(all.indexOf(start)).find((line) => line.kind === 'end'),
    finished: all.flatMap((line) => (line.kind === 'call' && 'value' in line ? line : [])),
  }
}
