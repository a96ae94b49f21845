/** The log as text: a header line, then one entry a line. `docs/sessions.md` describes it. */
import { isObject, type JsonObject, parseJson } from '../core/content'
import type { Entry } from '../core/entry'
import { UserError } from '../core/errors'

const FORMAT = 'latigo-session'
const VERSION = 1

export const headerLine = (id: string, cwd: string): string =>
  `${JSON.stringify({ format: FORMAT, version: VERSION, id, cwd, created: new Date().toISOString() })}\n`

const strings = (value: JsonObject, ...keys: string[]) => keys.every((key) => typeof value[key] === 'string')

const isPart = (part: unknown): boolean =>
  isObject(part) &&
  (((part.type === 'text' || part.type === 'thinking') && strings(part, 'text')) ||
    (part.type === 'image' && strings(part, 'blob', 'mediaType')) ||
    (part.type === 'call' && strings(part, 'id', 'name') && isObject(part.input)))

const areParts = (parts: unknown) => Array.isArray(parts) && parts.every(isPart)

/** Whatever the fold or a request would trip over. A schema library here would double the time to resume. */
const SHAPES: Record<Entry['kind'], (entry: JsonObject) => boolean> = {
  epoch: (entry) => strings(entry, 'model', 'system', 'recipe') && Array.isArray(entry.tools),
  user: (entry) => areParts(entry.content),
  notice: (entry) => strings(entry, 'topic', 'text'),
  assistant: (entry) => strings(entry, 'model') && areParts(entry.parts),
  tool_start: (entry) => strings(entry, 'callId') && isObject(entry.decision),
  tool_result: (entry) => strings(entry, 'callId') && areParts(entry.content),
  repair: (entry) => entry.images === undefined || Array.isArray(entry.images),
  damage: (entry) => Array.isArray(entry.lines),
  usage: (entry) => isObject(entry.usage),
  turn_end: (entry) => isObject(entry.outcome),
}

const isEntry = (value: unknown): value is Entry =>
  isObject(value) &&
  strings(value, 'id', 'kind') &&
  Object.hasOwn(SHAPES, value.kind as string) &&
  SHAPES[value.kind as Entry['kind']](value)

export interface ParsedLog {
  /** From the root to the last line. */
  branch: Entry[]
  /** Unreadable lines that no `damage` entry has reported yet, counted from 1. */
  damaged: number[]
  /** Whether an entry is missing from ahead of one that was read. */
  hasNewGap: boolean
}

export function parseLog(source: string, path: string): ParsedLog {
  const entries: Entry[] = []
  const damaged = new Set<number>()
  let hasHeader = false
  let lastEntryLine = 0
  for (const [index, line] of source.split('\n').entries()) {
    // A crash can leave a run of NULs, with a sound record right behind it.
    const record = line.slice(line.lastIndexOf('\0') + 1)
    const value = parseJson(record)
    if (record !== line) damaged.add(index + 1)
    if (isEntry(value)) {
      entries.push(value)
      lastEntryLine = index + 1
      if (value.kind === 'damage') for (const reported of value.lines) damaged.delete(reported)
    } else if (isObject(value) && value.format === FORMAT) {
      hasHeader = true
      if (value.version !== VERSION)
        throw new UserError(
          `${path} has format version ${value.version}, and this Latigo reads version ${VERSION}. Update Latigo to open it.`,
          'session',
        )
    } else if (record.trim()) {
      damaged.add(index + 1)
    }
  }
  // A log cut short inside its header holds nothing yet, and can be carried on.
  const isNewborn = `{"format":"${FORMAT}"`.startsWith(source.slice(0, 12))
  if (!hasHeader && entries.length === 0 && !isNewborn)
    throw new UserError(`${path} is not a Latigo session log.`, 'session')
  return {
    branch: branchOf(entries),
    damaged: [...damaged],
    hasNewGap: [...damaged].some((line) => line <= lastEntryLine),
  }
}

/** An entry whose parent is lost attaches to the readable entry before it. */
function branchOf(entries: Entry[]): Entry[] {
  const positions = new Map(entries.map((entry, index) => [entry.id, index]))
  const branch: Entry[] = []
  for (let index = entries.length - 1, entry = entries[index]; entry; entry = entries[index]) {
    branch.push(entry)
    index = entry.parent === null ? -1 : Math.min(positions.get(entry.parent) ?? index, index - 1)
  }
  return branch.reverse()
}
