/** The instruction files that apply, from the most general to the most particular. */
import { dirname, join } from 'node:path'
import picomatch from 'picomatch'
import { isInside } from '../../core/text'
import { claudeHome, latigoHome, userHome } from '../../host/app'
import { gitRoot } from '../../host/git'
import { realHome, type SettingsRequest } from '../settings/sources'
import type { InstructionFile, Reader, Scope } from './load'
import { type Bundle, folderServedBy, type Place } from './places'
import { watchPlace } from './watch'

export type { InstructionFile }

interface Circumstances extends Pick<Reader, 'mayRead' | 'isTrusted' | 'warn'> {
  /** Real folders, the starting one first. */
  working: readonly string[]
  /** Whether the added folders' files load too. */
  includesAdded: boolean
  excludes: readonly string[]
}

/** `touched` are paths that the agent has just used. `known` are files that it was given before, which stay. */
export type Finder = (touched: readonly string[], known: readonly string[]) => InstructionFile[]

const downTo = (folder: string): string[] =>
  folder === dirname(folder) ? [folder] : [...downTo(dirname(folder)), folder]

/** A file with several routes to it keeps the one that it first came by, so that it is not sent again. */
function onceEach(bundles: readonly Bundle[], known: readonly string[]): InstructionFile[] {
  const arrival = ({ files: [first], covers }: Bundle) =>
    covers || first?.subfolder ? known.indexOf(first?.path ?? '') + 1 || known.length + 1 : 0
  const filesOf = (list: readonly Bundle[]) => list.flatMap(({ files }) => files)
  const routes = Map.groupBy(filesOf(bundles.toSorted((a, b) => arrival(a) - arrival(b))), ({ real }) => real)
  return filesOf(bundles).filter((file) => file.text && routes.get(file.real)?.[0] === file)
}

export function instructionFinder(
  request: SettingsRequest,
  { working, includesAdded, excludes, ...rest }: Circumstances,
): Finder {
  const { cwd, env, managedFolders, settingSources } = request
  const root = gitRoot(cwd) ?? cwd
  const home = userHome(env)
  const isExcluded = picomatch(
    excludes.map((glob) => glob.replace(/^~(?=\/)/, () => home).normalize()),
    { dot: true },
  )
  const reader = { home, isExcluded: (path: string) => isExcluded(path.normalize()), ...rest }
  const isWanted = (scope: Scope) => scope === 'managed' || (settingSources?.includes(scope) ?? true)
  const userFolders = [claudeHome(env), latigoHome(env)]
  const homeOnDisk = realHome(env)

  const ownPlace =
    (scope: Scope) =>
    (folder: string): Place => ({ scope, folders: [folder], ruleFolders: [join(folder, 'rules')], anchor: root })

  function projectPlace(folder: string, subfolder?: string): Place {
    // In the home folder, these are the user's.
    const hidden = ['.claude', '.latigo']
      .filter((name) => !userFolders.includes(join(folder === homeOnDisk ? home : folder, name)))
      .map((name) => join(folder, name))
    return {
      scope: 'project',
      bounds: [folder, root, ...working],
      subfolder,
      folders: isWanted('project') ? [folder, ...hidden] : [],
      ruleFolders: isWanted('project') ? hidden.map((each) => join(each, 'rules')) : [],
      localFile: isWanted('local') ? join(folder, 'CLAUDE.local.md') : undefined,
      anchor: folder,
    }
  }

  const tops = includesAdded ? working : [cwd]
  const opening = new Set([...downTo(cwd), ...tops])
  const always = [
    ...managedFolders.map(ownPlace('managed')),
    ...(isWanted('user') ? userFolders.map(ownPlace('user')) : []),
    ...[...opening].map((folder) => projectPlace(folder)),
  ].map((place) => watchPlace(place, reader))

  const watched = new Map<string, () => Bundle[]>()
  /** A dependency's instructions are for its own developers. */
  const isSubfolder = (folder: string) =>
    !opening.has(folder) &&
    [root, ...tops].some(
      (top) =>
        isInside(top, folder) && !/\/(node_modules|\.git|\.claude|\.latigo)(\/|$)/.test(folder.slice(top.length)),
    )

  function bundlesBelow(folder: string): Bundle[] {
    // Not bounded by itself, since the folder may be a link to anywhere.
    const bundles =
      watched.get(folder) ?? watchPlace({ ...projectPlace(folder, folder), bounds: [root, ...working] }, reader)
    watched.set(folder, bundles)
    return bundles()
  }

  return (touched, known) => {
    const folders = [...known.flatMap((path) => folderServedBy(path) || []), ...touched.map((path) => dirname(path))]
    const below = [...new Set(folders.flatMap(downTo))].filter(isSubfolder)
    const bundles = [...always.flatMap((bundles) => bundles()), ...below.flatMap(bundlesBelow)]
    const applies = ({ files, covers }: Bundle) =>
      !covers || known.includes(files[0]?.path ?? '') || touched.some(covers)
    return onceEach(bundles.filter(applies), known)
  }
}
