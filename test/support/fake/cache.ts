import { digest } from './content'
import type { Piece, Usage } from './types'

const LOOKBACK = 20

export const tokensOf = (pieces: Piece[]) => pieces.reduce((sum, piece) => sum + piece.tokens, 0)

/** A prompt cache that writes only at marks and reads only near them. It has no minimum size, and nothing expires. */
export function promptCache() {
  const written = new Set<string>()
  return (model: string, prompt: Piece[]): Omit<Usage, 'output'> => {
    const prefixes = prefixesOf(model, prompt)
    const marks = prefixes.filter((prefix) => prefix.marked)
    const inReach = ({ position }: Prefix) =>
      marks.some((mark) => position <= mark.position && mark.position - position <= LOOKBACK)
    const cacheRead = prefixes.findLast((prefix) => written.has(prefix.key) && inReach(prefix))?.tokens ?? 0
    const cached = Math.max(cacheRead, marks.at(-1)?.tokens ?? 0)
    for (const mark of marks) written.add(mark.key)
    return { input: tokensOf(prompt) - cached, cacheRead, cacheWrite: cached - cacheRead }
  }
}

type Prefix = { key: string; tokens: number; position: number; marked: boolean }

function prefixesOf(model: string, prompt: Piece[]): Prefix[] {
  let last: Prefix = { key: model, tokens: 0, position: 0, marked: false }
  return prompt.map(({ json, tokens, marked, run }, index) => {
    const position = last.position + (run && run === prompt[index - 1]?.run ? 0 : 1)
    last = { key: digest(last.key, json), tokens: last.tokens + tokens, position, marked }
    return last
  })
}
