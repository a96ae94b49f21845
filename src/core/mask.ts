/** Replaces known keys with a mask, in values and in a command's output as it arrives. */
import { isObject } from './content'

/** Each key, with the variable or the provider that it belongs to. */
export type Keys = ReadonlyMap<string, string>

export interface Mask {
  /** A copy of JSON-like data, with every string masked. */
  value<Value>(value: Value): Value
  /** For text that is still being written: masked, and without an end that may turn out to be a key. */
  unfinished(text: string): string
  stream(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array>
}

const SHORTEST_KEY = 12
/** What servers that check no key tell their users to set, and what examples leave in its place. */
const STAND_IN = /^(sk)?((no|not|your|dummy)(api)?(key)?(here|needed|required)?|placeholder|tokenabc123|(.)\7*)$/
/** Longer than what all of a vendor's keys start with, so that `sk-ant-api03-…` in a manual stays. */
const TELLING_START = 20
/** How Latigo and ripgrep end a line that they have shortened. */
const CUT_MARKS = ['…', ' [... ']
/** So little of a key tells nothing, and holding it back would drop the end of many an unfinished line. */
const HARMLESS_START = 3

const maskOf = (owner: string) => `[masked key: ${owner.replace(/[^\w.-]/g, '_')}]`

export const masksIn = (text: string): string[] => text.match(/\[masked key: [\w.-]+\]/g) ?? []

/** Masking a word such as `ollama` would garble ordinary text. */
export const isWorthMasking = (key: string): boolean =>
  key.length >= SHORTEST_KEY && !STAND_IN.test(key.toLowerCase().replace(/[^a-z\d]/g, ''))

function withoutKey(text: string, key: string, owner: string): string {
  const start = key.slice(0, TELLING_START)
  let [done, from] = ['', 0]
  for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, Math.max(at + 1, from))) {
    let end = at + start.length
    while (end - at < key.length && text[end] === key[end - at]) end++
    if (end - at < key.length && !CUT_MARKS.some((mark) => text.startsWith(mark, end))) continue
    done += text.slice(from, at) + maskOf(owner)
    from = end
  }
  return done + text.slice(from)
}

/** Longest first, since one key may contain another. */
function masker(keys: Keys): (text: string) => string {
  const ordered = [...keys].sort(([a], [b]) => b.length - a.length)
  return (text) => ordered.reduce((rest, [key, owner]) => withoutKey(rest, key, owner), text)
}

function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === 'string') return change(value)
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change))
  if (!isObject(value)) return value
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapStrings(item, change)]))
}

/** Where the text's end begins to spell a key, or else its length. */
function unfinishedFrom(text: string, keys: Keys): number {
  let from = text.length
  for (const key of keys.keys()) {
    const next = (after: number) => text.indexOf(key.charAt(0), after + 1)
    for (let at = next(text.length - key.length); at >= 0 && at < from; at = next(at))
      if (key.startsWith(text.slice(at))) from = at
  }
  return from
}

/** Keys are ASCII, so bytes are searched as Latin-1, which gives any other byte back as it was. */
async function* maskedStream(chunks: AsyncIterable<Uint8Array>, keys: Keys): AsyncGenerator<Uint8Array> {
  /** What may turn out to be a key, and how much of that has been let through. */
  let [unfinished, passed] = ['', 0]
  for await (const chunk of chunks) {
    const raw = unfinished + Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length).toString('latin1')
    const text = masker(keys)(raw)
    if (!text.startsWith(unfinished.slice(0, passed))) passed = 0
    const from = unfinishedFrom(text, keys)
    const end = text.length - from <= HARMLESS_START ? text.length : Math.max(from, passed)
    const isUntouched = text === raw && passed === unfinished.length && end === text.length
    if (end > passed) yield isUntouched ? chunk : Buffer.from(text.slice(passed, end), 'latin1')
    unfinished = text.slice(from)
    passed = end - from
  }
  if (unfinished.length > passed) yield Buffer.from(unfinished.slice(passed), 'latin1')
}

/** `keys` may grow, and a key counts from the moment that it is added. */
export const maskFor = (keys: Keys): Mask => ({
  value: <Value>(value: Value) => (keys.size === 0 ? value : (mapStrings(value, masker(keys)) as Value)),
  unfinished(text) {
    const masked = masker(keys)(text)
    return masked.slice(0, unfinishedFrom(masked, keys))
  },
  stream: (chunks) => maskedStream(chunks, keys),
})
