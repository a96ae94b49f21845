/** Exact replacement that treats `\r\n` and `\n` alike, and changes as little as it can. */
import { withoutCR } from './change'

export function positionsOf(needle: string, text: string): number[] {
  const positions: number[] = []
  for (let at = text.indexOf(needle); at >= 0; at = text.indexOf(needle, at + needle.length)) positions.push(at)
  return positions
}

function sharedEnds(a: string, b: string): { head: number; tail: number } {
  const most = Math.min(a.length, b.length)
  let [head, tail] = [0, 0]
  while (head < most && a[head] === b[head]) head++
  while (tail < most - head && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++
  return { head, tail }
}

/** How the line at this offset ends; for a last line with no ending, how the one before it does. */
function lineEndingAt(text: string, offset: number): string {
  const next = text.indexOf('\n', offset)
  return text[(next < 0 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n'
}

/** `positions` ascend, and are offsets of `oldText` in `withoutCR(text)`. */
export function replaceAt(text: string, positions: number[], oldText: string, newText: string): string {
  // What the two share is left as it is on disk, with whatever line endings it has.
  const { head, tail } = sharedEnds(oldText, newText)
  const inserted = newText.slice(head, newText.length - tail)

  const pairs = positionsOf('\r\n', text)
  let passed = 0
  function inText(position: number): number {
    while ((pairs[passed] ?? Infinity) - passed < position) passed++
    return position + passed
  }

  let [result, copied] = ['', 0]
  for (const position of positions) {
    const start = inText(position + head)
    result +=
      text.slice(copied, start) +
      (inserted.includes('\n') ? inserted.replaceAll('\n', lineEndingAt(text, start)) : inserted)
    copied = inText(position + oldText.length - tail)
  }
  return result + text.slice(copied)
}

/** New content for a whole file, with the line ending that most of the old one has. */
export function withLineEndingsOf(original: string, content: string): string {
  const isCRLF = positionsOf('\r\n', original).length * 2 > positionsOf('\n', original).length
  return isCRLF ? withoutCR(content).replaceAll('\n', '\r\n') : content
}
