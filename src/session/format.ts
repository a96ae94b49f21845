/** The log as text: a header line, then one entry a line. `docs/sessions.md` describes it. */
import { callsOf, isObject, type JsonObject, parseJson } from '../core/content'
import type { Entry } from '../core/entry'
import { UserError } from '../core/errors'

const FORMAT = 'latigo-session'
const VERSION = 1

export const headerLine = (id: string, cwd: string): string =>
  `${JSON.stringify({ format: FORMAT, version: VERSION, id, cwd, created: new Date().toISOString() })}\n`

const strings = (value: JsonObject, ...keys: string[]) => keys.every((key) => typeof value[key] === 'string')

const PARTS: Record<string, (part: JsonObject) => boolean> = {
  text: (part) => strings(part, 'text'),
  thinking: (part) => strings(part, 'text'),
  image: (part) => strings(part, 'blob', 'mediaType'),
  call: (part) => strings(part, 'id', 'name') && isObject(part.input),
}

const isListOf = (list: unknown, accepts: (item: JsonObject) => unknown): list is JsonObject[] =>
  Array.isArray(list) && list.every((item) => isObject(item) && accepts(item))

const areParts = (parts: unknown, ...types: string[]): parts is JsonObject[] =>
  isListOf(parts, (part) => types.some((type) => part.type === type && PARTS[type]?.(part)))

const isContent = (content: unknown) => areParts(content, 'text', 'image') && content.length > 0
const isTool = (tool: JsonObject) => strings(tool, 'name', 'description') && isObject(tool.schema)
const areChanges = (files: unknown) => isListOf(files, (file) => strings(file, 'path'))

/** Whatever the fold or a request would trip over. A schema library here would double the time to resume. */
const SHAPES: Record<Entry['kind'], (entry: JsonObject) => boolean> = {
  epoch: (entry) => strings(entry, 'model', 'system', 'recipe') && isListOf(entry.tools, isTool),
  user: (entry) => isContent(entry.content),
  notice: (entry) => strings(entry, 'topic', 'text'),
  assistant: (entry) => strings(entry, 'model') && areParts(entry.parts, 'text', 'thinking', 'call'),
  tool_start: (entry) => strings(entry, 'callId') && isObject(entry.decision),
  tool_result: (entry) => strings(entry, 'callId') && isContent(entry.content),
  changes: (entry) => areChanges(entry.files),
  compact: ({ state }) => isObject(state) && isListOf(state.messages, isFact),
  rewind: () => true,
  undo: (entry) => areChanges(entry.files) && Array.isArray(entry.reverses),
  redo: (entry) => areChanges(entry.files) && strings(entry, 'undo'),
  repair: (entry) => entry.images === undefined || Array.isArray(entry.images),
  damage: (entry) => Array.isArray(entry.lines),
  usage: (entry) => isObject(entry.usage),
  turn_end: (entry) => isObject(entry.outcome),
}

function isFact(value: JsonObject): boolean {
  return Object.hasOwn(SHAPES, String(value.kind)) && SHAPES[value.kind as Entry['kind']](value)
}

const isEntry = (value: unknown): value is Entry => isObject(value) && strings(value, 'id') && isFact(value)

export interface ParsedLog {
  hasHeader: boolean
  /** From the root to the last line. */
  branch: Entry[]
  /** Lines that no `damage` entry has reported yet, counted from 1: unreadable, or behind one that is gone. */
  damaged: number[]
  /** Whether an entry that was once whole may be among them. A torn last line never was. */
  hasNewGap: boolean
}

function isHeader(value: unknown, path: string): boolean {
  if (!isObject(value) || value.format !== FORMAT) return false
  if (value.version === VERSION) return true
  throw new UserError(
    `${path} has format version ${value.version}, and this Latigo reads version ${VERSION}. Update Latigo to open it.`,
    'session',
  )
}

/** A log that was cut short inside its header, or never reached the disk, holds nothing yet. */
const isNewborn = (source: string) => `{"format":"${FORMAT}"`.startsWith(source.slice(0, 12).replaceAll('\0', ''))

/** Follows the entries in order, and tells which of them refer to an entry or a call that never came. */
function orphanFinder(): (entry: Entry) => boolean {
  const known = new Set<string | null>([null])
  return (entry) => {
    const isOrphan = !known.has(entry.parent) || (entry.kind === 'tool_result' && !known.has(entry.callId))
    known.add(entry.id)
    if (entry.kind === 'assistant') for (const call of callsOf(entry.parts)) known.add(call.id)
    return isOrphan
  }
}

export function parseLog(source: string, path: string): ParsedLog {
  const lines = source.split('\n')
  const entries: Entry[] = []
  const damaged = new Set<number>()
  const isOrphan = orphanFinder()
  let hasHeader = false
  let lastWholeLine = lines.length - 1
  for (const [index, line] of lines.entries()) {
    // A crash can leave a run of NULs, with a sound record on either side of it.
    const records = line.split(/\0+/)
    if (records.length > 1) damaged.add(index + 1)
    for (const record of records) {
      const value = parseJson(record)
      if (isEntry(value)) {
        entries.push(value)
        lastWholeLine = Math.max(lastWholeLine, index + 1)
        // Damage ahead of an orphan already accounts for it.
        if (isOrphan(value) && damaged.size === 0) damaged.add(index + 1)
        if (value.kind === 'damage') for (const reported of value.lines) damaged.delete(reported)
      } else if (isHeader(value, path)) hasHeader = true
      else if (record.trim()) damaged.add(index + 1)
    }
  }
  if (!hasHeader && entries.length === 0 && !isNewborn(source))
    throw new UserError(`${path} is not a Latigo session log.`, 'session')
  return {
    hasHeader,
    branch: branchOf(entries),
    damaged: [...damaged],
    hasNewGap: [...damaged].some((line) => line <= lastWholeLine),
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
