/** Which files in a folder hold instructions. */
import { readdirSync, realpathSync } from 'node:fs'
import { join, relative } from 'node:path'
import picomatch from 'picomatch'
import { messageOf } from '../../core/errors'
import { isInside, isWithin } from '../../core/text'
import { type InstructionFile, loadWithImports, type Origin, type Reader } from './load'

/** A link can lead the search for rules into a tree of any size. */
const MAX_RULE_ENTRIES = 1000

export interface Place extends Origin {
  /** Where `CLAUDE.md` may be. */
  folders: string[]
  ruleFolders: string[]
  localFile?: string | undefined
  /** What a rule's patterns start from. */
  anchor: string
}

/** A file and its imports, which apply together. */
export interface Bundle {
  files: InstructionFile[]
  /** Set for a rule with `paths`. */
  covers?: ((path: string) => boolean) | undefined
}

function ruleFiles(reader: Reader, top: string, { bounds }: Origin): string[] {
  const [paths, visited] = [[top], new Set<string>()]
  for (const path of paths) {
    if (paths.length > MAX_RULE_ENTRIES) {
      reader.warn(`${top} holds over ${MAX_RULE_ENTRIES} entries, so only some of its rules were loaded.`)
      break
    }
    if (!reader.stat(path)?.isDirectory()) continue
    try {
      const real = realpathSync(path)
      if (bounds && !isWithin(bounds, real)) throw new Error('it links to a folder outside the project')
      if (!visited.has(real)) paths.push(...readdirSync(path).map((name) => join(path, name)))
      visited.add(real)
    } catch (error) {
      reader.warn(`The rules in ${path} were not loaded: ${messageOf(error)}.`)
    }
  }
  return paths
    .slice(0, MAX_RULE_ENTRIES)
    .filter((path) => /\/[^./][^/]*\.md$/.test(path))
    .sort()
}

export function matcher(globs: readonly string[], anchor: string): (path: string) => boolean {
  // A pattern that names a folder covers what is in it.
  const expand = (glob: string) =>
    [glob, `${glob.replace(/\/$/, '')}/**`].map((each) => each.replace(/^!?\.?\/?(?<!\.)/, '').normalize())
  const ignore = globs.filter((glob) => glob.startsWith('!')).flatMap(expand)
  const wanted = globs.filter((glob) => !glob.startsWith('!')).flatMap(expand)
  const matches = picomatch(wanted.length > 0 ? wanted.filter(Boolean) : '**', {
    dot: true,
    ignore: ignore.filter(Boolean),
  })
  return (path) => isInside(anchor, path) && matches(relative(anchor, path).normalize())
}

export function bundlesIn(reader: Reader, place: Place): Bundle[] {
  const named = (name: string) => place.folders.map((folder) => join(folder, name))
  const isWritten = (path: string) => !!reader.stat(path)?.size
  const main = named(named('CLAUDE.md').some(isWritten) ? 'CLAUDE.md' : 'AGENTS.md')
  // An empty one loads nothing, but a pipe has no size either, and must be reported.
  const mains = [...new Set([...named('CLAUDE.md'), ...main])].map((path) => loadWithImports(reader, path, place))
  const rules = place.ruleFolders
    .flatMap((folder) => ruleFiles(reader, folder, place))
    .map((path) => loadWithImports(reader, path, place, true))
  const local = place.localFile ? loadWithImports(reader, place.localFile, { ...place, scope: 'local' }) : []
  return [...mains, ...rules, local].flatMap((files) => {
    const globs = files[0]?.globs
    return globs ? { files, covers: globs.length > 0 ? matcher(globs, place.anchor) : undefined } : []
  })
}

/** The folder that a file of this name gives instructions for, if it is such a name. */
export const folderServedBy = (path: string): string | undefined =>
  /^(.*?)\/(?:\.(?:claude|latigo)\/rules\/.+|(?:\.(?:claude|latigo)\/)?(?:CLAUDE|CLAUDE\.local|AGENTS)\.md)$/.exec(
    path,
  )?.[1]
