/** Gives a new worktree what git does not: links to the checkout's large folders, and copies of its ignored files. */
import * as fs from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { messageOf } from '../../core/errors'
import { isInside, isWithin } from '../../core/text'
import { fieldsOf, type Git } from '../../host/git'
import { fileStamp, realPath, statPath } from '../../host/paths'
import { looksBinary, plainText } from '../../host/text-file'

const INCLUDE = '.worktreeinclude'
const MAX_INCLUDE_BYTES = 64_000
const MAX_COPIES = 1000

export function stampOf(path: string): string | undefined {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false })
  return stats && fileStamp(stats)
}

/** The files that git ignores and that `.worktreeinclude` names. */
async function included(origin: string, git: Git): Promise<string[]> {
  const stats = statPath(join(origin, INCLUDE))
  if (!stats) return []
  if (!stats.isFile() || stats.size > MAX_INCLUDE_BYTES) throw new Error('it must be a file of at most 64 KB')
  const bytes = fs.readFileSync(join(origin, INCLUDE))
  if (looksBinary(bytes)) throw new Error('it is not text. Save it as UTF-8')
  const patterns = plainText(bytes)
    .split(/[\r\n]/)
    .map((line) => line.trimEnd())
    .filter((line) => line && !line.startsWith('#'))
  if (patterns.length === 0) return []
  const others = async (...args: string[]) => fieldsOf(await git('ls-files', '-z', '--others', ...args))
  const named = await others('--ignored', ...patterns.map((pattern) => `--exclude=${pattern}`))
  const notIgnored = new Set(await others('--exclude-standard'))
  return named.filter((file) => !notIgnored.has(file))
}

interface Parts {
  origin: string
  path: string
  /** In the checkout. */
  git: Git
  links: readonly string[]
  warn(message: string): void
}

/** Returns what it put there. One item that fails costs only itself. */
export async function furnish({ origin, path, git, links, warn }: Parts): Promise<Record<string, string>> {
  const placed = new Map<string, string>()
  function place(source: string, name: string, put: (from: string, to: string) => void): void {
    const to = resolve(path, name)
    try {
      // A link among the repository's files could lead anywhere.
      if (!isInside(path, realPath(dirname(to)))) throw new Error('it lies outside the repository')
      if (stampOf(to)) throw new Error('the worktree has its own')
      fs.mkdirSync(dirname(to), { recursive: true })
      put(resolve(origin, name), to)
      placed.set(relative(path, to), stampOf(to) ?? '')
    } catch (error) {
      warn(`${source}: ${name} was left out of the worktree: ${messageOf(error)}.`)
    }
  }

  for (const name of new Set(links))
    if (fs.existsSync(resolve(origin, name))) place('worktree.symlinkDirectories', name, fs.symlinkSync)
  const linked = [...placed.keys()]
  const named = await included(origin, git).catch((error: unknown) => {
    warn(`${join(origin, INCLUDE)} was skipped: ${messageOf(error)}.`)
    return []
  })
  const isFile = (name: string) => fs.lstatSync(join(origin, name), { throwIfNoEntry: false })?.isFile()
  const files = named.filter((name) => !isWithin(linked, name) && isFile(name))
  if (files.length > MAX_COPIES)
    warn(
      `${INCLUDE} names over ${MAX_COPIES} files, so none was copied. For a folder, use worktree.symlinkDirectories.`,
    )
  else
    for (const name of files)
      place(INCLUDE, name, (from, to) => fs.copyFileSync(from, to, fs.constants.COPYFILE_FICLONE))
  return Object.fromEntries(placed)
}
