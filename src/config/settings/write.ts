/** Changes one value in a JSON file that a person also edits, and other processes too. */

import { accessSync, constants, existsSync, mkdirSync, readFileSync, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { lock } from 'proper-lockfile'
import { isObject, type JsonObject } from '../../core/content'
import { messageOf, UserError } from '../../core/errors'
import { realPath } from '../../host/paths'
import { decodeText, encodeText } from '../../host/text-file'
import { writeAtomically } from '../../host/write-file'
import { parseJsonObject, repeatedKeys } from '../jsonc'
import { put, remove } from './edit'

/** Setting `undefined` removes the key. `add` and `drop` are for a list's items. */
export type Change = { path: string[] } & ({ set: unknown } | { add: unknown[] } | { drop: unknown })

function applyChange(text: string, change: Change, file: string): string {
  const { path } = change
  let current: unknown = parseJsonObject(text, file)
  const [repeat] = repeatedKeys(text)
  if (repeat) throw new UserError(`${file} was not changed: ${repeat}. Keep one of them.`)
  for (const [depth, name] of path.entries()) {
    if (current !== undefined && !isObject(current))
      throw new UserError(`${file} was not changed: its "${path.slice(0, depth).join('.')}" is not an object.`)
    current = current && Object.hasOwn(current, name) ? current[name] : undefined
  }

  if ('set' in change) return change.set === undefined ? remove(text, path) : put(text, path, change.set)
  if ('drop' in change) {
    if (!Array.isArray(current)) return current === change.drop ? remove(text, path) : text
    return current.reduceRight<string>(
      (rest, item, i) => (item === change.drop ? remove(rest, [...path, i]) : rest),
      text,
    )
  }
  if (!Array.isArray(current)) return put(text, path, [...new Set([current ?? [], change.add].flat())])
  const items: unknown[] = current
  return [...new Set(change.add)]
    .filter((item) => !items.includes(item))
    .reduce<string>((grown, item, i) => put(grown, [...path, items.length + i], item), text)
}

function rewrite(target: string, file: string, change: Change, whenNew: JsonObject): boolean {
  const bytes = existsSync(target) ? readFileSync(target) : undefined
  const before = decodeText(bytes ?? Buffer.from(`${JSON.stringify(whenNew, null, 2)}\n`))
  if (!before || before.encoding === 'legacy') throw new UserError(`${file} was not changed. Save it as UTF-8 first.`)
  const text = applyChange(before.text, change, file)
  if (text === before.text) return false
  // A rename would get around a read-only mode.
  if (bytes) accessSync(target, constants.W_OK)
  writeAtomically(target, encodeText({ ...before, text }), bytes && statSync(target))
  return true
}

/**
 * Locked and atomic. A link stays a link, and comments, layout and encoding stay as they were. A file that does not
 * parse is left untouched. Returns whether anything changed.
 */
export async function changeJsonFile(file: string, change: Change, whenNew: JsonObject = {}): Promise<boolean> {
  try {
    const target = realPath(file)
    mkdirSync(dirname(target), { recursive: true })
    const release = await lock(target, {
      realpath: false,
      // Outlasts the ten seconds after which a dead writer's lock is taken over.
      retries: { retries: 600, factor: 1, minTimeout: 20, randomize: true },
    })
    try {
      return rewrite(target, file, change, whenNew)
    } finally {
      await release()
    }
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`Cannot write ${file}: ${messageOf(error)}`)
  }
}
