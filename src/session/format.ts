/** The log as text: a header line, then one entry a line. `docs/sessions.md` describes it. */
import { isObject, type JsonObject, parseOwnJson } from '../core/content'
import type { Entry } from '../core/entry'
import { UserError } from '../core/errors'

const FORMAT = 'latigo-session'
const VERSION = 1

export interface Header {
  cwd: string
  created: string
}

export const headerLine = (cwd: string): string =>
  `${JSON.stringify({ format: FORMAT, version: VERSION, cwd, created: new Date().toISOString() })}\n`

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
  notice: (entry) =>
    strings(entry, 'topic', 'text') &&
    (entry.shell === undefined || (isObject(entry.shell) && strings(entry.shell, 'command', 'output'))),
  assistant: (entry) => strings(entry, 'model') && areParts(entry.parts, 'text', 'thinking', 'call'),
  tool_start: (entry) => strings(entry, 'callId') && isObject(entry.decision),
  tool_result: (entry) => strings(entry, 'callId') && isContent(entry.content),
  changes: (entry) => areChanges(entry.files),
  compact: ({ state, results = [], dropped }) =>
    Array.isArray(dropped) && isListOf(results, isFact) && (state === undefined || isSnapshot(state)),
  pin: (entry) => strings(entry, 'target'),
  rewind: (entry) => strings(entry, 'parentTime'),
  undo: (entry) => areChanges(entry.files) && Array.isArray(entry.reverses),
  redo: (entry) => areChanges(entry.files) && strings(entry, 'undo'),
  repair: (entry) => entry.images === undefined || Array.isArray(entry.images),
  damage: (entry) => Array.isArray(entry.offsets),
  usage: (entry) => isObject(entry.usage),
  verify: (entry) => isListOf(entry.checks, (check) => strings(check, 'command')),
  child_checks: ({ checked }) => isObject(checked) && isListOf(checked.checks, (check) => strings(check, 'command')),
  fork: (entry) => isSnapshot(entry.state),
  turn_end: (entry) => isObject(entry.outcome),
}

function isFact(value: JsonObject): boolean {
  return Object.hasOwn(SHAPES, String(value.kind)) && SHAPES[value.kind as Entry['kind']](value)
}

function isSnapshot(state: unknown): boolean {
  return isObject(state) && isListOf(state.messages, isFact) && isObject(state.notices) && Array.isArray(state.todos)
}

const isEntry = (value: unknown): value is Entry => isObject(value) && strings(value, 'id', 'time') && isFact(value)

function isHeader(value: unknown, path: string): value is Header {
  if (!isObject(value) || value.format !== FORMAT) return false
  if (value.version === VERSION) return strings(value, 'cwd', 'created')
  throw new UserError(
    `${path} has format version ${value.version}, and this Latigo reads version ${VERSION}. Update Latigo to open it.`,
    'session',
  )
}

/** A log that was cut short inside its header, or never reached the disk, holds nothing yet. */
export const isNewborn = (start: string): boolean =>
  `{"format":"${FORMAT}"`.startsWith(start.slice(0, 12).replaceAll('\0', ''))

export interface ParsedLine {
  header?: Header
  entries: Entry[]
  isDamaged: boolean
}

/** Throws on the header of another version. */
export function parseLine(text: string, path: string): ParsedLine {
  // A crash can leave a run of NULs, with a sound record on either side of it.
  const records = text.includes('\0') ? text.split(/\0+/) : [text]
  const parsed: ParsedLine = { entries: [], isDamaged: records.length > 1 }
  for (const record of records) {
    const value = parseOwnJson(record)
    if (isEntry(value)) parsed.entries.push(value)
    else if (isHeader(value, path)) parsed.header = value
    else if (record.trim()) parsed.isDamaged = true
  }
  return parsed
}
