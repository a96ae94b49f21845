/** A flag's file may be a pipe, as in `<(command)`. That can be read only once, but each session opens its files anew. */
import { readFileSync } from 'node:fs'
import { InvalidArgumentError } from 'commander'
import { statPath } from '../host/paths'
import { plainText } from '../host/text-file'

/** A path, or what a pipe held. */
export type FileFlag = string | { text: string }

export const fileOrPipe = (path: string): FileFlag =>
  statPath(path)?.isFIFO() ? { text: plainText(readFileSync(path)) } : path

/** For a flag that takes a file or its JSON. */
export function jsonOrFile(given: string): string {
  const file = given.trimStart().startsWith('{') ? given : fileOrPipe(given)
  if (typeof file === 'string') return file
  if (file.text.trimStart().startsWith('{')) return file.text
  throw new InvalidArgumentError('What comes through a pipe must be JSON that starts with {.')
}
