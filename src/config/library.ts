/** The folders that hold skills, commands and output styles, and how their files are read. */
import { realpathSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { UserError } from '../core/errors'
import { formatBytes, isInside } from '../core/text'
import { claudeHome, latigoHome, userHome } from '../host/app'
import { gitRoot } from '../host/git'
import { namesIn } from '../host/paths'
import { realHome, type SettingsRequest } from './settings/sources'
import { readMarkdown } from './user-file'
import { type Look, look } from './watch'

/** A link can lead a search into a tree of any size. */
const MAX_ENTRIES = 2000
const MAX_BYTES = 200_000

export interface Home {
  folder: string
  scope: 'managed' | 'user' | 'project'
  /** For a project, its root. */
  bounds?: string
}

/** The one that wins comes first: managed, the user's, then the project's from the working directory up to its root. */
export function homesOf({ cwd, env, managedFolders, settingSources }: SettingsRequest): Home[] {
  const bounds = gitRoot(cwd) ?? cwd
  const upFrom = (folder: string): string[] =>
    folder === bounds || folder === dirname(folder) ? [folder] : [folder, ...upFrom(dirname(folder))]
  const [user, home] = [[latigoHome(env), claudeHome(env), join(userHome(env), '.agents')], realHome(env)]
  const project = upFrom(cwd)
    .flatMap((folder) =>
      ['.latigo', '.claude', '.agents'].map((name) => join(folder === home ? userHome(env) : folder, name)),
    )
    .filter((folder) => !user.includes(folder))
  const homes = [
    ...managedFolders
      .toReversed()
      .flatMap((folder) => [folder, join(folder, '.claude')])
      .map((folder): Home => ({ folder, scope: 'managed' })),
    ...user.map((folder): Home => ({ folder, scope: 'user' })),
    ...project.map((folder): Home => ({ folder, scope: 'project', bounds })),
  ]
  return homes.filter(({ scope }) => scope === 'managed' || (settingSources?.includes(scope) ?? true))
}

export function visibleNames(folder: string, warn: (message: string) => void): string[] {
  const names = namesIn(folder).filter((name) => !name.startsWith('.'))
  if (names.length > MAX_ENTRIES) warn(`${folder} holds over ${MAX_ENTRIES} entries, and only the first were read.`)
  return names.sort().slice(0, MAX_ENTRIES)
}

/** The Markdown files at or below a path. Each is named by the way to it, as in `git:commit` for `git/commit.md`. */
export function markdownAt(top: string, look: Look, warn: (message: string) => void): { path: string; name: string }[] {
  const [paths, visited] = [look(top) ? [top] : [], new Set<string>()]
  for (const path of paths) {
    const stats = look(path)
    if (!stats?.isDirectory() || visited.has(`${stats.dev} ${stats.ino}`)) continue
    if (paths.length > MAX_ENTRIES) {
      warn(`${top} holds over ${MAX_ENTRIES} entries, and only the first were read.`)
      break
    }
    visited.add(`${stats.dev} ${stats.ino}`)
    paths.push(...visibleNames(path, warn).map((name) => join(path, name)))
  }
  return paths
    .filter((path) => /\.md$/i.test(path) && !look(path)?.isDirectory())
    .map((path) => ({
      path,
      name: path.slice((path === top ? dirname(top) : top).length + 1, -'.md'.length).replaceAll('/', ':'),
    }))
}

export interface Reading {
  isTrusted(): boolean
  mayRead(path: string): boolean
  warn(message: string): void
}

/** Throws with the cause. A link must not let a cloned repository have any file sent to the model. */
export function readLibraryFile(
  path: string,
  bounds: string | undefined,
  reading: Reading,
): { text: string; real: string } {
  const stats = look(path)
  if (!stats) throw new UserError('it is a link to nothing, or cannot be reached')
  // Opening a pipe can block for ever.
  if (!stats.isFile()) throw new UserError('it is not a regular file')
  if (stats.size > MAX_BYTES)
    throw new UserError(`it is ${formatBytes(stats.size)}, and the limit is ${formatBytes(MAX_BYTES)}`)
  const real = realpathSync(path)
  if (bounds && real !== path) {
    if (!/\.md$/i.test(real)) throw new UserError('it links to a file that is not Markdown')
    if (!reading.mayRead(path)) throw new UserError('it links to a file that the permission rules close')
    if (![real, realpathSync(dirname(path))].every((each) => isInside(bounds, each)) && !reading.isTrusted())
      throw new UserError('it links outside the project. To allow that, run latigo trust')
  }
  return { text: readMarkdown(path, 'the file', reading.warn), real }
}
