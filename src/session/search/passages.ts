/** The parts of a log that can be searched. */
import { callsOf, textOf } from '../../core/content'
import type { Entry } from '../../core/entry'
import { isBlank } from '../../core/text'

/** The most telling first. */
export const KINDS = ['prompt', 'reply', 'call', 'result'] as const
export type PassageKind = (typeof KINDS)[number]

interface Passage {
  kind: PassageKind
  text: string
}

/** In characters. Calls and results are most of a log, and mostly copies of files. */
const LIMITS: Record<PassageKind, number> = { prompt: 100_000, reply: 100_000, call: 4000, result: 4000 }

/** Without the keys, which every call of a tool would match. */
const valuesIn = (value: unknown): string[] =>
  typeof value === 'object' && value !== null ? Object.values(value).flatMap(valuesIn) : [String(value)]

function passage(kind: PassageKind, text: string): Passage[] {
  if (isBlank(text)) return []
  const half = LIMITS[kind] / 2
  const kept = text.length > LIMITS[kind] ? `${text.slice(0, half)} … ${text.slice(-half)}` : text
  return [{ kind, text: kept.toWellFormed() }]
}

export function passagesOf(entry: Entry): Passage[] {
  if (entry.kind === 'user') return passage('prompt', textOf(entry.content))
  if (entry.kind === 'tool_result') return passage('result', textOf(entry.content))
  if (entry.kind !== 'assistant') return []
  return [
    ...passage('reply', textOf(entry.parts)),
    ...callsOf(entry.parts).flatMap(({ name, input }) => passage('call', [name, ...valuesIn(input)].join(' '))),
  ]
}
