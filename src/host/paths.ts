import { lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { codeOf } from '../core/errors'

function isPresent(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined
  } catch {
    return false // Whoever uses the path reports why it is bad.
  }
}

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder)
  } catch {
    return []
  }
}

/** Names that look alike: macOS decomposes accents and Hangul, and puts odd spaces in screenshots' names. */
const appearance = (name: string): string => name.normalize('NFC').replace(/\p{Zs}/gu, ' ')

function spelledOnDisk(path: string): string {
  if (isPresent(path) || path === dirname(path)) return path
  const folder = spelledOnDisk(dirname(path))
  const name = basename(path)
  if (isPresent(join(folder, name))) return join(folder, name)
  const alike = namesIn(folder).filter((candidate) => appearance(candidate) === appearance(name))
  if (alike.length < 2) return join(folder, alike[0] ?? name)
  const escaped = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`
  const choices = alike.map((candidate) => `${candidate} (${candidate.replace(/[^ -~]/g, escaped)})`)
  throw new Error(`Several names in ${folder} look like "${name}". Pass the exact one:\n${choices.join('\n')}`)
}

/** The absolute path that a model or user means, spelled as it is on disk. It need not exist. */
export function locate(path: string, from: { cwd: string; home: string }): string {
  if (path.includes('\0')) throw new Error('A path cannot hold a NUL character.')
  const expanded = path === '~' || path.startsWith('~/') ? from.home + path.slice(1) : path
  return spelledOnDisk(resolve(from.cwd, expanded))
}

/** The path with every link followed, even one whose target does not exist yet: a write would create it. */
export function realPath(path: string): string {
  // The system follows a link before it takes `..`, where `resolve` would not.
  const up = path.search(/\/\.\.(\/|$)/)
  if (up >= 0) return realPath(dirname(realPath(path.slice(0, up) || '/')) + path.slice(up + 3))
  try {
    return realpathSync(path)
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || path === dirname(path)) throw error
  }
  const folder = realPath(dirname(path))
  const here = join(folder, basename(path))
  const isLink = lstatSync(here, { throwIfNoEntry: false })?.isSymbolicLink()
  if (!isLink) return here
  const target = readlinkSync(here)
  return realPath(target.startsWith('/') ? target : `${folder}/${target}`)
}
