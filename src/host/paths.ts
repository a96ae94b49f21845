/** Follows paths on the real disk, through links and names that only look alike. */
import { lstatSync, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs'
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

/** The system follows a link before it takes `..`. Other links keep their names, which rules may go by. */
function parentOf(path: string): string {
  const spelled = spelledOnDisk(path)
  return dirname(isPresent(spelled) && lstatSync(spelled).isSymbolicLink() ? realPath(spelled) : spelled)
}

/** The absolute path that a model or user means, spelled as it is on disk. It need not exist. */
export function locate(path: string, from: { cwd: string; home: string }): string {
  if (path.includes('\0')) throw new Error('A path cannot hold a NUL character.')
  const expanded = path === '~' || path.startsWith('~/') ? from.home + path.slice(1) : path
  const start = expanded.startsWith('/') ? '/' : resolve(from.cwd)
  return spelledOnDisk(
    expanded.split('/').reduce((here, name) => (name === '..' ? parentOf(here) : resolve(here, name)), start),
  )
}

const nearestPresent = (path: string): string => (isPresent(path) ? path : nearestPresent(dirname(path)))

/** The system's words for these name neither the part of the path at fault nor what is wrong with it. */
function explained(error: unknown, path: string): unknown {
  const code = codeOf(error)
  if (code !== 'ENOTDIR' && code !== 'ELOOP') return error
  const fault = code === 'ELOOP' ? 'leads into a loop of symbolic links' : 'is a file, not a folder'
  return Object.assign(new Error(`${path} cannot be reached: ${nearestPresent(path)} ${fault}.`), { code })
}

/** Follows links. Undefined if nothing is there. */
export function statPath(path: string): Stats | undefined {
  try {
    return statSync(path)
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined
    throw explained(error, path)
  }
}

/** Changes when the file does. */
export const fileStamp = ({ ino, size, mtimeMs, ctimeMs }: Stats): string => `${ino} ${size} ${mtimeMs} ${ctimeMs}`

/** What a path points to, if it or a folder above it is a link to nothing. */
export function brokenLinkIn(path: string): { link: string; target: string } | undefined {
  const link = nearestPresent(path)
  return statPath(link) ? undefined : { link, target: readlinkSync(link) }
}

/** The path with every link followed, even one whose target does not exist yet: a write would create it. */
export function realPath(path: string): string {
  // The system follows a link before it takes `..`, where `resolve` would not.
  const up = path.search(/\/\.\.(\/|$)/)
  if (up >= 0) return realPath(dirname(realPath(path.slice(0, up) || '/')) + path.slice(up + 3))
  try {
    // Most paths in rules are missing, and an exception costs ten times the call.
    if (statSync(path, { throwIfNoEntry: false })) return realpathSync(path)
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' || path === dirname(path)) throw explained(error, path)
  }
  const folder = realPath(dirname(path))
  const here = join(folder, basename(path))
  const isLink = lstatSync(here, { throwIfNoEntry: false })?.isSymbolicLink()
  if (!isLink) return here
  const target = readlinkSync(here)
  return realPath(target.startsWith('/') ? target : `${folder}/${target}`)
}

/** A folder that is reached through no link. */
export function isRealFolder(path: string): boolean {
  try {
    return lstatSync(path).isDirectory() && realpathSync(path) === path
  } catch {
    return false
  }
}
