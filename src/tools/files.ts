/** What the file tools share: finding a regular file, and naming it to the model. */
import type { Stats } from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import { isInside } from '../core/text'
import { brokenLinkIn, namesIn, statPath } from '../host/paths'

/** Short where that is unambiguous: every tool takes paths from the same working directory. */
export const shown = (path: string, cwd: string): string => (isInside(cwd, path) ? relative(cwd, path) || '.' : path)

export async function notFound(path: string, cwd: string): Promise<Error> {
  const broken = brokenLinkIn(path)
  if (broken) return new Error(`${broken.link} is a symbolic link to ${broken.target}, which does not exist.`)
  const { distance } = await import('fastest-levenshtein')
  const name = basename(path).toLowerCase()
  const stem = (file: string) => file.replace(/(?<=.)\.[^.]*$/, '')
  const isClose = (other: string) => stem(other) === stem(name) || distance(other, name) <= Math.min(2, name.length / 4)
  const close = namesIn(dirname(path)).filter((other) => isClose(other.toLowerCase()))
  const guesses = close.slice(0, 3).map((other) => shown(join(dirname(path), other), cwd))
  return new Error(
    `${path} does not exist. ${guesses.length > 0 ? `Did you mean ${guesses.join(' or ')}?` : `The working directory is ${cwd}.`}`,
  )
}

/** Undefined if nothing is there. A pipe or a device is refused, since opening one can block for ever. */
export function statFile(path: string): Stats | undefined {
  const stats = statPath(path)
  if (stats?.isDirectory()) throw new Error(`${path} is a folder, not a file.`)
  if (stats && !stats.isFile()) throw new Error(`${path} is a device, pipe or socket, not a regular file.`)
  return stats
}
