/** What a conversation is made of, in no vendor's shape. */

import { isTooDeep } from './nesting'
import { APPLY_PATCH, pathsInPatch } from './patch'
import { oneLine } from './text'

export type JsonObject = Record<string, unknown>

interface Authored {
  /** On a part of a reply: what its author needs back, in its own shape. It is set aside whenever thinking is. */
  replay?: JsonObject
}

export interface Text extends Authored {
  type: 'text'
  text: string
}

export interface Image {
  type: 'image'
  mediaType: 'image/jpeg' | 'image/png' | 'image/gif' | 'image/webp'
  /** The name of the blob that holds the bytes. */
  blob: string
  bytes: number
}

export interface Thinking extends Authored {
  type: 'thinking'
  text: string
  /** Anthropic's proof that the block is its own. */
  signature?: string
  /** Anthropic's encrypted form of a block that it will not show. */
  redacted?: string
  /** The Chat Completions field that carried the text, and that must carry it back. */
  field?: string
}

export interface ToolCall extends Authored {
  type: 'call'
  id: string
  name: string
  input: JsonObject
  /** The arguments as the model wrote them, kept where `input` would serialise to other bytes. */
  raw?: string
  /** `raw` is not a JSON object, so `input` is empty and the call cannot run. */
  malformed?: true
}

export type Content = Text | Image
export type ReplyPart = Text | Thinking | ToolCall

/** Providers refuse a lone surrogate, and one in the history would fail every later request. */
export const text = (value: string): Text => ({ type: 'text', text: value.toWellFormed() })

export const textOf = (parts: readonly (Content | ReplyPart)[], separator = '\n'): string =>
  parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join(separator)

export const [TOOL_SEARCH, CALL_TOOL] = ['ToolSearch', 'CallTool']
/** It runs a command too, so whatever binds Bash binds it. */
export const MONITOR = 'Monitor'

/** The call inside a `CallTool`, if that is well formed. Some models send the arguments as a string of JSON. */
export function carriedCall({ name, input, ...rest }: JsonObject): Pick<ToolCall, 'name' | 'input'> | undefined {
  const inner = typeof input === 'string' ? parseJson(input) : (input ?? {})
  const isWhole = typeof name === 'string' && name !== CALL_TOOL && Object.keys(rest).length === 0
  return isWhole && isObject(inner) ? { name, input: inner } : undefined
}

export function innerCall(call: ToolCall): ToolCall {
  const inner = call.name === CALL_TOOL && carriedCall(call.input)
  return inner ? { type: 'call', id: call.id, ...inner } : call
}

/** For a provider, which must get its replies back unchanged. */
export const rawCalls = (parts: readonly ReplyPart[]): ToolCall[] => parts.filter((part) => part.type === 'call')

/** For everyone else: a call that `CallTool` carries stands in its place. */
export const callsOf = (parts: readonly ReplyPart[]): ToolCall[] => rawCalls(parts).map(innerCall)

/** The files that a call names, as it names them. */
export function filesOf({ name, input }: Pick<ToolCall, 'name' | 'input'>): string[] {
  if (name === APPLY_PATCH && typeof input.input === 'string') return pathsInPatch(input.input)
  const file = input.file_path ?? input.notebook_path
  return typeof file === 'string' ? [file] : []
}

export function callLabel({ name, input }: ToolCall, limit = 80): string {
  const files = filesOf({ name, input }).join(', ') || undefined
  const subject = [
    input.command,
    input.pattern,
    files,
    input.query,
    input.url,
    input.skill,
    input.filePath,
    input.subject,
    input.description,
    typeof input.to === 'string' && typeof input.message === 'string' && `${input.to}: ${input.message}`,
    typeof input.taskId === 'string' && `#${input.taskId}`,
  ].find((value) => typeof value === 'string')
  return `${name} ${oneLine(subject ?? '', limit)}`.trimEnd()
}

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : {})

export const itemsOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [])

export const objectsIn = (value: unknown): JsonObject[] => itemsOf(value).filter(isObject)

/** For a key from outside, which may be `constructor`. */
export const lookUp = <Value>(table: Readonly<Record<string, Value>>, key: string): Value | undefined =>
  Object.hasOwn(table, key) ? table[key] : undefined

/** Undefined if it is not JSON. For what Latigo wrote, which may wrap an input that was nested to the limit. */
export function parseOwnJson(source: string): unknown {
  try {
    return JSON.parse(source)
  } catch {
    return undefined
  }
}

/** Undefined if it is not JSON, or is nested too deeply. */
export function parseJson(source: string): unknown {
  const value = parseOwnJson(source)
  return isTooDeep(value) ? undefined : value
}

/** Tells which of the two it was. */
export const isTooDeepJson = (source: string): boolean => isTooDeep(parseOwnJson(source))

/** With a marker for each image. */
export const markedText = (content: readonly Content[]): string =>
  content.map((part) => (part.type === 'text' ? part.text : '[image]')).join('\n')

export const newCallId = (): string => `call_${crypto.randomUUID().replaceAll('-', '').slice(0, 24)}`

/** Some servers send no id, or the same one in every reply. */
export const uniqueCallId = (offered: string | null | undefined, isTaken: (id: string) => boolean): string =>
  offered && !isTaken(offered) ? offered : newCallId()
