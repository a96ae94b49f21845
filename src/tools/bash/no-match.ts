const QUOTED = /\\.|'[^']*'|"(\\.|[^"\\])*"/gs
const SEARCH = /^\s*(git grep|[ef]?grep|rg)\s/

/** A search that finds nothing exits with 1, and that is an answer, not a failure. */
export function foundNothing(script: string, code: number, output: string): boolean {
  if (code !== 1 || output) return false
  // `cd` never fails silently. After anything else and `&&`, the search may not have run at all.
  const bare = script.replace(QUOTED, '_').replace(/^\s*cd\s[^;|&\n]*&&/, '')
  const commands = bare.trim().split(/[|;\n]|(?<!>)&(?!>)/)
  // Nor may it under `set -e`.
  return !/&&|\bset\s/.test(bare) && SEARCH.test(commands.at(-1) ?? '')
}
