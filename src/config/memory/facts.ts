/** Saves the lasting facts of a summary. */
import { accessSync, closeSync, constants, mkdirSync, openSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { oneLine } from '../../core/text'
import { tryLock } from '../../host/lock'
import { statPath } from '../../host/paths'
import { decodeText, encodeText } from '../../host/text-file'
import { writeAtomically } from '../../host/write-file'
import { readMemoryFile, realMemoryFile } from './files'
import { INDEX } from './folders'

export const FACTS = 'lasting-facts.md'

const ABOUT = 'preferences and decisions that were kept when earlier sessions were summarised'
const HEADER = `---\nname: Lasting facts\ndescription: ${ABOUT}\n---\n\n`
const LONGEST_FACT = 500

/** Keeps the file's encoding, line ends and mode. `edit` is given `\n` line ends. */
function change(path: string, edit: (text: string) => string): void {
  const real = realMemoryFile(path)
  const stats = statPath(real)
  if (stats) readMemoryFile(path, () => {}) // Refuses what is huge or binary.
  const file = decodeText(stats ? readFileSync(real) : Buffer.alloc(0))
  if (!file || file.encoding === 'legacy') throw new Error(`Save ${path} as UTF-8 first.`)
  const before = file.text.replaceAll('\r\n', '\n')
  const after = edit(before)
  if (after === before) return
  // A rename would get around a read-only mode.
  if (stats) accessSync(real, constants.W_OK)
  writeAtomically(
    real,
    encodeText({ ...file, text: before === file.text ? after : after.replaceAll('\n', '\r\n') }),
    stats,
  )
}

const ended = (text: string) => (text === '' || text.endsWith('\n') ? text : `${text}\n`)

/** Without what a second summary may well write differently. */
const gist = (line: string) => oneLine(line.toLowerCase().replace(/^\s*[-*] |[`*]|\.\s*$/g, ''), Infinity)

/** The newest go first, since only the start of a long file is sent. */
function withFacts(text: string, facts: readonly string[]): string {
  const known = new Set(text.split('\n').map(gist))
  const fresh = facts
    .map((fact) => `- ${oneLine(fact, LONGEST_FACT)}\n`)
    .filter((line) => !known.has(gist(line)) && known.add(gist(line)))
  if (fresh.length === 0) return text
  const old = ended(text) || HEADER
  const first = old.search(/^- /m)
  const at = first < 0 ? old.length : first
  return old.slice(0, at) + fresh.join('') + old.slice(at)
}

export function saveFacts(folder: string, facts: readonly string[]): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  const lock = openSync(folder, 'r')
  try {
    if (!tryLock(lock)) throw new Error('Another session is saving its own.')
    change(join(folder, FACTS), (text) => withFacts(text, facts))
    change(join(folder, INDEX), (text) =>
      text.includes(FACTS) ? text : `${ended(text)}- [Lasting facts](${FACTS}): ${ABOUT}\n`,
    )
  } finally {
    closeSync(lock)
  }
}
