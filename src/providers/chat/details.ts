/** OpenRouter's `reasoning_details`: the signed or encrypted reasoning of the model behind it. */
import { type JsonObject, lookUp, objectsIn } from '../../core/content'

/** The types that arrive in fragments, each with the field that is split. */
const SPLIT_FIELDS: Record<string, string> = { 'reasoning.text': 'text', 'reasoning.summary': 'summary' }

const fieldOf = (detail: JsonObject) => lookUp(SPLIT_FIELDS, String(detail.type))

function wordsOf(detail: JsonObject): string {
  const words = detail[fieldOf(detail) ?? '']
  return typeof words === 'string' ? words : ''
}

/** A signature closes its block, and some servers give every block the index 0. */
const continues = (last: JsonObject, next: JsonObject) =>
  last.type === next.type && (next.index ?? last.index) === last.index && !(last.signature && wordsOf(next))

/** Adds fragments to the blocks that they belong to, and returns their readable words. */
export function mergeDetails(blocks: JsonObject[], fragments: unknown): string {
  const given = objectsIn(fragments)
  for (const fragment of given) {
    const [last, field] = [blocks.at(-1), fieldOf(fragment)]
    if (!last || !field || !continues(last, fragment)) {
      blocks.push({ ...fragment })
      continue
    }
    last[field] = wordsOf(last) + wordsOf(fragment)
    for (const [key, value] of Object.entries(fragment)) if (value) last[key] ||= value
  }
  return given.map(wordsOf).join('')
}

/** Half a character would fail every later request. */
export const wellFormedDetails = (blocks: readonly JsonObject[]): JsonObject[] =>
  blocks.map((block) => (wordsOf(block) ? { ...block, [fieldOf(block) ?? '']: wordsOf(block).toWellFormed() } : block))
