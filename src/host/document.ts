/** Bun's parsers for what a Markdown document holds. Being built in, they add nothing to start-up. */

import { TOO_DEEP, withinNesting } from '../core/nesting'

export const parseYaml = (source: string): unknown =>
  withinNesting(
    () => Bun.YAML.parse(source),
    () => new Error(`it is ${TOO_DEEP}`),
  )

/** Where each match of the global `pattern` starts, but for those in a code span or a code block. */
export function offsetsOutsideCode(markdown: string, pattern: RegExp): number[] {
  // The parser reports no positions, so each match carries its own through it.
  const tagged = markdown.replace(/[\uE000\uE001]/g, '?').replace(pattern, (match, at) => `${match}\uE000${at}\uE001`)
  if (!tagged.includes('\uE000')) return []
  const prose = Bun.markdown.render(tagged, { code: () => '', codespan: () => '' })
  return [...prose.matchAll(/\uE000(\d+)\uE001/g)].map(([, at]) => Number(at))
}
