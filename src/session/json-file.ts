/** The small JSON files that are kept beside a log. */
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { type JsonObject, objectOf, parseOwnJson } from '../core/content'
import { writeAtomically } from '../host/write-file'

/** Empty if it is missing or damaged. */
export const readJsonFile = (file: string): JsonObject =>
  existsSync(file) ? objectOf(parseOwnJson(readFileSync(file, 'utf8'))) : {}

export function writeJsonFile(file: string, value: object): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 })
  writeAtomically(file, `${JSON.stringify(value)}\n`)
}
