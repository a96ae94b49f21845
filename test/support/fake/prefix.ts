import type { Piece } from './types'

/**
 * Follows the conversations of one protocol. A prompt must extend the latest prompt of one of them; a permitted
 * break starts another, so a test can go back to an earlier session. Returns what is wrong, if anything is.
 */
export function prefixTracker() {
  const latest: Piece[][] = []
  return (prompt: Piece[], mayBreak = false, isNew = false): string | undefined => {
    if (isNew) return void latest.push(prompt)
    const previous = latest.at(-1)
    const extended = latest.findLastIndex((earlier) => firstChange(earlier, prompt) < 0)
    if (extended >= 0) latest.splice(extended, 1)
    latest.push(prompt)
    if (extended < 0 && previous && !mayBreak) return describeChange(previous, prompt)
  }
}

function firstChange(before: Piece[], after: Piece[]): number {
  return before.findIndex(({ json, openText }, index) => {
    const grew = index === before.length - 1 && openText !== undefined && after[index]?.openText?.startsWith(openText)
    return json !== after[index]?.json && !grew
  })
}

function describeChange(before: Piece[], after: Piece[]): string {
  const index = firstChange(before, after)
  const { path, json: was } = before[index] as Piece
  const now = after[index]?.json ?? ''
  let at = 0
  while (was[at] === now[at]) at++
  const excerpt = (json: string) => json.slice(Math.max(0, at - 60), at + 100) || '(nothing)'
  return `The request does not extend the previous one at ${path}\n  was: ${excerpt(was)}\n  now: ${excerpt(now)}`
}
