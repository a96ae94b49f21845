/** Pure helpers for words, numbers and paths. */

export const isBlank = (text: string): boolean => !/\S/.test(text)

export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return count(bytes, 'byte')
  const power = Math.min(Math.floor(Math.log10(bytes) / 3), 4)
  return `${Number((bytes / 1000 ** power).toFixed(1))} ${' KMGT'[power]}B`
}

export const formatDuration = (ms: number): string =>
  ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(1))} s`

/** As `toISOString`, but by the user's clock, and so without its `Z`. */
export const localIso = (date: Date): string =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, -1)

/** At most `limit` characters, the last an ellipsis if any were dropped. */
export const clip = (text: string, limit: number): string =>
  text.length <= limit ? text : `${text.slice(0, limit - 1).toWellFormed()}…`

/** Joins the two ends of a long text around a note. Each end loses its broken line, if that is short. */
export const headAndTail = (head: string, note: string, tail: string): string =>
  `${head.replace(/\n[^\n]{0,300}$/, '')}\n\n[${note}]\n\n${tail.replace(/^[^\n]{0,300}\n(?=.)/s, '')}`.toWellFormed()

export const numberLines = (lines: readonly string[], first: number): string =>
  lines.map((line, index) => `${first + index}\t${line}`).join('\n')

export const isInside = (folder: string, path: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === '/' || folder.endsWith('/'))

/** As short as a path can be written, for a narrow screen. */
export function shortened(path: string, { cwd, home }: { cwd: string; home: string }): string {
  if (isInside(cwd, path) && path !== cwd && cwd !== '/') return path.slice(cwd.length + 1)
  return isInside(home, path) && home !== '/' ? `~${path.slice(home.length)}` : path
}

/** An absolute path without `.` and `..`, taken off as written: links are not followed. */
export function normalizePath(path: string): string {
  const names: string[] = []
  for (const name of path.split('/')) {
    if (name === '..') names.pop()
    else if (name && name !== '.') names.push(name)
  }
  return `/${names.join('/')}`
}

export const isWithin = (folders: readonly string[], path: string): boolean =>
  folders.some((folder) => isInside(folder, path))

export const isUuid = (text: string): boolean => /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(text)

/** As in "a, b and 3 more". */
export const listOf = (names: readonly string[], most: number): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '')

export const formatTokens = (tokens: number): string => Math.round(tokens).toLocaleString('en-US')

export const oneLine = (text: string, limit: number): string => clip(text.trim().replace(/\s+/g, ' '), limit)

/** Splits outside parentheses, as in a list of rules. `Bash (ls)` is one: `Bash` alone is far wider. */
export function splitList(text: string, separator = /[\s,]/): string[] {
  let depth = 0
  const mark = (char: string, at: number) => {
    depth += char === '(' ? 1 : char === ')' && depth > 0 ? -1 : 0
    return depth === 0 && separator.test(char) && !/^\s+\(/.test(text.slice(at)) ? '\0' : char
  }
  return text
    .replace(/[\s,()]/g, mark)
    .split('\0')
    .map((item) => item.trim())
    .filter(Boolean)
}
