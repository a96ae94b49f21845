import { folded, type Query } from './words'

/** Folding changes lengths, so a place in the folded text is found in the original by bisection. */
function placeOfMatch(text: string, { patterns }: Query): number {
  const place = patterns[0]?.exec(folded(text))?.index ?? 0
  let [low, high] = [0, text.length]
  while (low < high) {
    const middle = (low + high) >> 1
    if (folded(text.slice(0, middle)).length < place) low = middle + 1
    else high = middle
  }
  return low
}

/** One line of about `length` characters, around the query's first term. */
export function snippet(passage: string, query: Query, length: number): string {
  const text = passage.normalize().replace(/\s+/g, ' ').trim()
  if (text.length <= length) return text
  const start = Math.max(0, Math.min(placeOfMatch(text, query) - (length >> 2), text.length - length))
  const kept = text.slice(start, start + length).replace(/\p{Surrogate}/gu, '')
  return `${start > 0 ? '…' : ''}${kept}${start + length < text.length ? '…' : ''}`
}
