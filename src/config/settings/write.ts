/** Changes one value in a JSON file that a person also edits, and other processes too. */

import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { applyEdits, modify } from 'jsonc-parser'
import { lock } from 'proper-lockfile'
import { isObject, type JsonObject } from '../../core/content'
import { UserError } from '../../core/errors'
import { realPath } from '../../host/paths'
import { decodeText, encodeText, type TextFile } from '../../host/text-file'
import { writeAtomically } from '../../host/write-file'
import { parseJsonObject } from '../jsonc'

export type Change = { path: string[]; set: unknown } | { path: string[]; add: unknown[] }

function applyChange(text: string, change: Change, file: string): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
  const formattingOptions = {
    insertSpaces: indent[0] === ' ',
    tabSize: indent.length,
    eol: text.includes('\r\n') ? '\r\n' : '\n',
  }
  const put = (source: string, path: (string | number)[], value: unknown) =>
    applyEdits(source, modify(source, path, value, { formattingOptions }))
  // Parsed first in any case: a file that does not parse is left untouched.
  const current = change.path.reduce<unknown>(
    (value, name) => (isObject(value) ? value[name] : undefined),
    parseJsonObject(text, file),
  )
  if ('set' in change) return put(text, change.path, change.set)
  if (!Array.isArray(current)) return put(text, change.path, [...new Set([current ?? [], change.add].flat())])
  return change.add
    .filter((item) => !current.includes(item))
    .reduce<string>((source, item) => put(source, [...change.path, -1], item), text)
}

/** Locked and atomic. A link stays a link, and comments, indentation and encoding stay as they were. */
export async function changeJsonFile(file: string, change: Change, whenNew: JsonObject = {}): Promise<void> {
  const target = realPath(file)
  mkdirSync(dirname(target), { recursive: true })
  const release = await lock(target, {
    realpath: false,
    retries: { retries: 400, factor: 1, minTimeout: 20, randomize: true },
  })
  try {
    const exists = existsSync(target)
    const before: TextFile | undefined = exists
      ? decodeText(readFileSync(target))
      : { text: `${JSON.stringify(whenNew, null, 2)}\n`, encoding: 'utf-8', bom: false }
    if (!before) throw new UserError(`${file} is not a text file.`)
    const text = applyChange(before.text, change, file)
    writeAtomically(target, encodeText({ ...before, text }), exists ? statSync(target) : undefined)
  } finally {
    await release()
  }
}
