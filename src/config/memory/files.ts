/** Reads memory's files. A bad one throws a message that names it. */
import { dirname } from 'node:path'
import { UserError } from '../../core/errors'
import { isInside } from '../../core/text'
import { realPath, statPath } from '../../host/paths'
import { readMarkdown } from '../user-file'

/** Or a link could have any of the user's files sent to the model, or replaced. */
export function realMemoryFile(path: string): string {
  const real = realPath(path)
  if (!isInside(dirname(path), real))
    throw new UserError(`Cannot use the memory file ${path}: it links to a file outside its folder.`)
  // A pipe would never finish.
  if (statPath(real)?.isFile() === false) throw new UserError(`Cannot use the memory file ${path}: it is not a file.`)
  return real
}

export function readMemoryFile(path: string, warn: (message: string) => void): string {
  realMemoryFile(path)
  return readMarkdown(path, 'the memory file', warn).trim()
}

/** The start of a text, cut at the end of a line if it has one. */
export function startOf(text: string, most: { lines: number; bytes: number }): string {
  const start = Buffer.from(text.split('\n', most.lines).join('\n'))
  if (start.length <= most.bytes) return start.toString()
  return start.toString('utf8', 0, most.bytes).replace(/\n[^\n]{0,300}$|\uFFFD$/, '')
}
