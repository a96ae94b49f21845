/** One line of a Claude Code transcript. The format is internal and grows, so no field is taken on trust. */
import { isObject, type JsonObject, objectOf, objectsIn, parseJson } from '../../core/content'

export const stringOf = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined)

/** Undefined for a broken line. Trimming also takes off a byte order mark. */
export function parseRecord(line: string): JsonObject | undefined {
  const record = parseJson(line.trim())
  return isObject(record) && typeof record.type === 'string' ? record : undefined
}

export const blocksIn = (content: unknown): JsonObject[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : objectsIn(content)

export const blocksOf = (record: JsonObject): JsonObject[] => blocksIn(objectOf(record.message).content)

/** What was typed while a turn ran is stored as an attachment, and not as a message. */
export function queuedPromptOf({ type, attachment }: JsonObject): JsonObject | undefined {
  const queued = objectOf(attachment)
  return type === 'attachment' && queued.type === 'queued_command' ? queued : undefined
}

export function titleOf(record: JsonObject): string | undefined {
  const title = record.type === 'custom-title' ? record.customTitle : record.type === 'agent-name' && record.agentName
  return stringOf(title)?.trim().normalize() || undefined
}

export function timeOf({ timestamp }: JsonObject): string | undefined {
  const date = new Date(stringOf(timestamp) ?? Number.NaN)
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString()
}
