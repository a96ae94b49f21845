/** The logs of a session's child agents, and the record that is kept beside each. */
import { join } from 'node:path'
import type { AgentDefinition, AgentInfo, Ending, Worktree } from '../core/agent'
import type { Checkpoint } from '../core/change'
import { isObject, type JsonObject } from '../core/content'
import type { Effort } from '../core/model'
import { namesIn } from '../host/paths'
import { readJsonFile, writeJsonFile } from './json-file'
import { placeOf, type SessionPlace } from './place'

const VERSION = 1

/** All that it takes to resume a child. */
export interface ChildRecord extends Omit<AgentInfo, 'logPath'> {
  /** A process that dies leaves `running`, which the next one turns into `failed`. */
  status: 'running' | Ending
  /** In milliseconds. A name that was given again belongs to the newer child. */
  createdAt: number
  /** As its caller chose them. */
  model?: string | undefined
  effort?: Effort | undefined
  answerSchema?: JsonObject | undefined
  isolation?: AgentDefinition['isolation']
  /** Which of its workflow's calls it answers. */
  slot?: string | undefined
  /** While it has one. */
  worktree?: Worktree | undefined
  /** For a remote child: its latest task on the board, and how many US dollars of its cost are logged. */
  task?: { id: string; charged: number }
  /** For another program: its session's id, what that has cost in US dollars, and the files as they were while it runs. */
  guest?: { session?: string; cost?: number; checkpoint?: Checkpoint | undefined }
}

export const childrenFolder = ({ folder }: SessionPlace): string => join(folder, 'subagents')

export const childPlace = (session: SessionPlace, id: string): SessionPlace =>
  placeOf(childrenFolder(session), `agent-${id}`)

/** For a child in the background, once it has ended. */
export const reportFile = (session: SessionPlace, id: string): string => `${childPlace(session, id).folder}.md`

export const saveChild = (session: SessionPlace, record: ChildRecord): void =>
  writeJsonFile(`${childPlace(session, record.id).folder}.meta.json`, { version: VERSION, ...record })

const isRecord = (value: unknown): value is ChildRecord =>
  isObject(value) &&
  value.version === VERSION &&
  /^\w+$/.test(String(value.id)) &&
  ['type', 'description', 'status'].every((key) => typeof value[key] === 'string') &&
  typeof value.depth === 'number'

/** Oldest first. A damaged record costs only the chance to resume that child. */
export const storedChildren = (session: SessionPlace): ChildRecord[] =>
  namesIn(childrenFolder(session))
    .filter((name) => name.endsWith('.meta.json'))
    .map((name): unknown => readJsonFile(join(childrenFolder(session), name)))
    .filter(isRecord)
    .sort((a, b) => a.createdAt - b.createdAt)
