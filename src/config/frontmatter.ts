import { isObject, type JsonObject } from '../core/content'
import { messageOf, UserError } from '../core/errors'
import { TOO_DEEP } from '../core/nesting'
import { clip } from '../core/text'
import { parseYaml } from '../host/document'

/** A Markdown file's frontmatter, which is empty if it has none, and the rest. */
export function splitHeader(text: string): { header: string; body: string } {
  const [whole = '', written = ''] = /^\s*---[ \t]*\n((?:.*\n)*?)---[ \t]*(?:\n|$)/.exec(text) ?? []
  // YAML lets the whole header be indented, as a paste often leaves it.
  const margin = /^[ \t]*(?=[^\s#])/m.exec(written)?.[0] ?? ''
  const header = written.replace(/^.+/gm, (line) => (line.startsWith(margin) ? line.slice(margin.length) : line))
  // Prose between two horizontal rules is no header.
  return /^["']?[\w-]+["']? *:/m.test(header) ? { header, body: text.slice(whole.length) } : { header: '', body: text }
}

/** A header's fields. Keys match in any case, and with or without `-` and `_`. */
export interface Frontmatter {
  body: string
  /** The keys that are not among the known ones, as written. */
  unknown: string[]
  /** What was not understood. Asking for a field can add to them. */
  problems: string[]
  has(key: string): boolean
  /** Undefined for plain text, and for what YAML refuses. */
  structure(key: string): unknown
  text(key: string): string | undefined
  /** `ifUnclear` is for a value that is neither yes nor no. */
  flag(key: string, ifUnclear: boolean): boolean | undefined
  /** From a YAML list, or from a text that `split` divides. */
  list(key: string, split: (text: string) => string[]): string[]
  object(key: string): JsonObject | undefined
}

const KEY = /^["']?([\w-]+)["']?\s*:(?!\/\/)/
const plainKey = (key: string) => key.toLowerCase().replace(/[-_]/g, '')

/** The text after each key. Once prose has run on at the margin, a line such as `user: …` is more of it. */
function entriesOf(header: string, isKnown: (key: string) => boolean): { key: string; source: string }[] {
  const entries: { key: string; source: string; isProse?: true }[] = []
  for (const line of header.split('\n')) {
    const [start, key] = KEY.exec(line) ?? []
    const last = entries.at(-1)
    if (key && (isKnown(key) || !last?.isProse)) entries.push({ key, source: line.slice(start?.length) })
    else if (last && !line.startsWith('#')) {
      last.source += `\n${line.replace(/^\s+/, (indent) => indent.replaceAll('\t', '  ').replace(/\s/g, ' '))}`
      if (/^[^\s-]/.test(line)) last.isProse = true
    }
  }
  return entries
}

/** Not `#12`, which in a description is more likely meant than YAML's comment. */
const asText = (source: string) =>
  source
    .replace(/(^|\s)#( .*)?$/gm, '')
    .trim()
    .replace(/\s*\n\s*/g, ' ')

const unquoted = (text: string) => text.replace(/^["“](.*)["”]$|^['‘](.*)['’]$/s, '$1$2')

/** Each value is parsed alone, so one that YAML refuses costs no other. Undefined for plain text, and for such a one. */
function structureOf(source: string): unknown {
  if (!/^\s*(["'[{|>]|(#.*)?\n)/.test(source)) return undefined
  try {
    const parsed = parseYaml(`value: ${source.trimEnd().replace(/^[^\S\n]+/, '')}\n`)
    return isObject(parsed) ? parsed.value : undefined
  } catch (error) {
    if (messageOf(error).includes(TOO_DEEP)) throw new UserError(`it is ${TOO_DEEP}`)
    return undefined
  }
}

/** For a list that YAML refuses, as it does one with a glob that starts with `*`. */
function looseItems(source: string): string[] {
  const items = [...source.matchAll(/^\s*- +(.*)$/gm)].map(([, item = '']) => asText(item))
  return items.length > 0 ? items : [asText(source).replace(/^\[(.*)\]$/, '$1')]
}

/** Reads a header as people write them, which is often not YAML. Throws if it is never closed, or a field is too deep. */
export function parseFrontmatter(file: string, known: readonly string[]): Frontmatter {
  const { header, body } = splitHeader(file)
  // Taking it for the body would silently drop its restrictions.
  if (!header && /^\s*---\s*\n[ \t]*[\w-]+ *:/.test(file)) throw new UserError('its header lacks the closing --- line')
  const isKnown = (key: string) => known.some((each) => plainKey(each) === plainKey(key))
  const entries = entriesOf(header, isKnown)
  const sources = new Map(entries.map(({ key, source }) => [plainKey(key), source]))
  const lasts = new Map(entries.map((entry) => [plainKey(entry.key), entry]))
  const problems = entries
    .filter((entry) => entry !== lasts.get(plainKey(entry.key)))
    .map(({ key }) => `${key} is given twice, and only the last counts`)
  for (const [at, line] of header.split('\n').entries()) {
    const lacksColon = isKnown(/^\w+[-_][\w-]+/.exec(line)?.[0] ?? '')
    if ((at === 0 || lacksColon) && /^[^\s#]/.test(line) && !KEY.test(line))
      problems.push(`"${clip(line, 60)}" is not of the form key: value`)
  }
  const sourceOf = (key: string) => sources.get(plainKey(key)) ?? ''

  function text(key: string): string | undefined {
    const value = structureOf(sourceOf(key))
    const written = () => unquoted(asText(sourceOf(key)).replace(/^[|>][+-]?(\s|$)|^(null|~)$/, ''))
    return (typeof value === 'string' ? value.trim() : written()) || undefined
  }

  return {
    body,
    unknown: entries.map(({ key }) => key).filter((key) => !isKnown(key)),
    problems,
    has: (key) => sources.has(plainKey(key)),
    structure: (key) => structureOf(sourceOf(key)),
    text,
    flag(key, ifUnclear) {
      const word = text(key)
      if (word === undefined) return undefined
      if (/^(true|yes|on|1)$/i.test(word)) return true
      if (/^(false|no|off|0)$/i.test(word)) return false
      problems.push(`${key} must be true or false, not "${clip(word, 40)}", and is taken as ${ifUnclear}`)
      return ifUnclear
    },
    list(key, split) {
      const items = [structureOf(sourceOf(key))].flat()
      const texts = items.every((item) => typeof item === 'string') ? items : looseItems(sourceOf(key))
      return texts.flatMap((each) => split(each)).flatMap((item) => unquoted(item.trim()) || [])
    },
    object(key) {
      const value = structureOf(sourceOf(key))
      if (isObject(value)) return value
      if (text(key)) problems.push(`${key} is not a valid YAML mapping, and was ignored`)
      return undefined
    },
  }
}

/** At the commas outside braces. */
export const splitGlobs = (text: string): string[] => text.match(/(?:\{[^}]*\}|[^,])+/g) ?? []
