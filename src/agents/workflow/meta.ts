/** A script's `export const meta`, found without running anything. */

const COMMENTS = /\s+|\/\/.*|\/\*[\s\S]*?\*\/|#!.*/y
const DECLARATION = /export\s+const\s+meta\s*=/y

/** It counts only as the first statement, so that the same words in a string stay text. */
export function findMeta(script: string): { start: number; end: number } | undefined {
  const [comments, declaration] = [new RegExp(COMMENTS), new RegExp(DECLARATION)]
  while (comments.test(script)) declaration.lastIndex = comments.lastIndex
  const start = declaration.lastIndex
  return declaration.test(script) ? { start, end: declaration.lastIndex } : undefined
}

/** Only a plain string counts, and only outside the list of phases. */
export function metaField(script: string, field: 'name' | 'description'): string | undefined {
  const found = findMeta(script)
  if (!found) return undefined
  const tokens = script.slice(found.end).matchAll(/\/\/.*|(['"`])((?:\\.|(?!\1)[^\\])*)\1|\w+|[{}:]/g)
  let [depth, before] = [0, ['', '']]
  for (const [token, quote, words = ''] of tokens) {
    depth += token === '{' ? 1 : token === '}' ? -1 : 0
    if (depth === 0 && !token.startsWith('//')) break
    if (depth === 1 && quote && before.join('') === `${field}:`) return words.replace(/\\(['"`\\])/g, '$1')
    before = [before[1] ?? '', quote ? words : token]
  }
  return undefined
}
