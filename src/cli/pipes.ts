/** A flag's file may be a pipe, as in `<(command)`. That can be read only once, but each session opens its files anew. */
import { InvalidArgumentError } from 'commander'
import { formatBytes } from '../core/text'
import { statPath } from '../host/paths'
import { plainText, readAtMost } from '../host/text-file'

const MAX_BYTES = 1_000_000

/** A path, or what a pipe held. */
export type FileFlag = string | { text: string }

export function fileOrPipe(path: string): FileFlag {
  if (!statPath(path)?.isFIFO()) return path
  const bytes = readAtMost(path, MAX_BYTES)
  if (!bytes) throw new InvalidArgumentError(`What comes through it is over the limit of ${formatBytes(MAX_BYTES)}.`)
  return { text: plainText(bytes) }
}

/** For a flag that takes a file or its JSON. */
export function jsonOrFile(given: string): string {
  const file = given.trimStart().startsWith('{') ? given : fileOrPipe(given)
  if (typeof file === 'string') return file
  if (file.text.trimStart().startsWith('{')) return file.text
  throw new InvalidArgumentError('What comes through a pipe must be JSON that starts with {.')
}
