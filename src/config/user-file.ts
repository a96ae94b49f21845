import { readFileSync, statSync } from 'node:fs'
import { codeOf, messageOf, UserError } from '../core/errors'
import { formatBytes } from '../core/text'
import { looksBinary, plainText, readAtMost } from '../host/text-file'

const MAX_BYTES = 1_000_000

/** A text file that the user wrote for Latigo, however their editor saved it. `role` names it in errors. */
export function readUserFile(path: string, role: string): string {
  const refuse = (cause: string) => new UserError(`Cannot read ${role} ${path}: ${cause}.`)
  let bytes: Buffer | undefined
  try {
    const stats = statSync(path)
    const { size } = stats
    if (size > MAX_BYTES) throw new Error(`it is ${formatBytes(size)}, and the limit is ${formatBytes(MAX_BYTES)}`)
    bytes = stats.isFile() ? readFileSync(path) : readAtMost(path, MAX_BYTES)
  } catch (error) {
    throw refuse({ ENOENT: 'there is no such file', EISDIR: 'it is a folder' }[codeOf(error) ?? ''] ?? messageOf(error))
  }
  if (!bytes) throw refuse(`it is over the limit of ${formatBytes(MAX_BYTES)}`)
  if (looksBinary(bytes)) throw refuse('it is not text. Save it as UTF-8')
  return plainText(bytes)
}

/** The same for a file that goes to the model, where a lost character is worth only a warning. */
export function readMarkdown(path: string, role: string, warn: (message: string) => void): string {
  const text = readUserFile(path, role).replaceAll('\r', '\n')
  if (text.includes('\uFFFD'))
    warn(`${path} is not valid UTF-8, so some of its characters were lost. Save it as UTF-8.`)
  return text
}
