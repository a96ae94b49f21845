/** Reads one instruction file, and those that it imports. */
import { realpathSync, type Stats } from 'node:fs'
import { dirname, resolve } from 'node:path'
import { messageOf } from '../../core/errors'
import { formatBytes, isWithin } from '../../core/text'
import { locate } from '../../host/paths'
import { parseFrontmatter, splitHeader } from '../frontmatter'
import { readMarkdown } from '../user-file'
import { suspicionsAbout } from './suspicions'
import { importsIn, pathsIn, spacedImportsIn, withoutComments } from './syntax'

const MAX_HOPS = 4
const MAX_IMPORTS = 200
const LARGE_BYTES = 40_000

export type Scope = 'managed' | 'user' | 'project' | 'local'

export interface InstructionFile {
  path: string
  real: string
  scope: Scope
  text: string
  /** A rule's patterns. Empty if it always applies. */
  globs: string[]
  /** Set if it holds only for part of the project. */
  subfolder?: string | undefined
  /** The file that imports it. */
  importer?: string | undefined
}

export interface Reader {
  home: string
  /** Follows links. Every look at the disk starts here, so that the caller knows what to watch. */
  stat(path: string): Stats | undefined
  isExcluded(path: string): boolean
  mayRead(path: string): boolean
  isTrusted(): boolean
  /** Says a thing once for each `content`. */
  warn(message: string, content?: string): void
}

export interface Origin {
  scope: Scope
  /** Real folders that its files must stay in, or a cloned repository could have any file sent to the model. */
  bounds?: readonly string[] | undefined
  subfolder?: string | undefined
}

/** Undefined if there is no such file, or it is refused. */
function readOne(reader: Reader, path: string, origin: Origin, importer?: string): InstructionFile | undefined {
  const { scope, bounds, subfolder } = origin
  const stats = reader.stat(path)
  if (!stats) return undefined
  try {
    const real = realpathSync(path)
    if (scope !== 'managed' && (reader.isExcluded(path) || reader.isExcluded(real))) return undefined
    const refuse = (why: string) =>
      new Error(`${path}${importer ? `, which ${importer} imports,` : ''} was not loaded: ${why}.`)
    const needsTrust = !!importer && real.endsWith('.md')
    if (bounds && !isWithin(bounds, real) && !(needsTrust && reader.isTrusted()))
      throw refuse(
        `it ${real === path ? 'is' : 'links to a file'} outside the project${needsTrust ? '. To allow that, run latigo trust' : ''}`,
      )
    if (bounds && (importer || subfolder || real !== path) && !reader.mayRead(path))
      throw refuse('the permission rules do not let it be read')
    // Opening a pipe can block for ever.
    if (!stats.isFile()) throw refuse('it is not a regular file')

    const text = readMarkdown(path, 'the instruction file', reader.warn)
    if (stats.size > LARGE_BYTES)
      reader.warn(
        `${path} is ${formatBytes(stats.size)}, and all of it goes into every request. Consider shortening it.`,
      )
    for (const suspicion of suspicionsAbout(real, text)) reader.warn(suspicion, text)
    return { path, real, scope, subfolder, importer, text, globs: [] }
  } catch (error) {
    reader.warn(messageOf(error))
    return undefined
  }
}

function asRule(reader: Reader, file: InstructionFile): InstructionFile {
  try {
    const header = parseFrontmatter(file.text, ['paths'])
    for (const problem of header.problems) reader.warn(`${file.path}: ${problem}.`)
    return { ...file, text: header.body, globs: pathsIn(header) }
  } catch (error) {
    reader.warn(`${file.path} always applies, since its header cannot be read: ${messageOf(error)}.`)
    return { ...file, text: splitHeader(file.text).body }
  }
}

/** `@types/node` and `@someone` are ordinary words, unless there is such a file. */
const isMeantAsFile = (name: string) => /^(\.\.?|~)\/|\.md$/.test(name)

/** As it is spelled on disk, where Hangul and accents may be composed otherwise. */
function targetOf({ home, stat, warn }: Reader, name: string, importer: InstructionFile): string {
  const cwd = dirname(importer.real)
  const written = name.startsWith('~/') ? resolve(home, name.slice(2)) : resolve(cwd, name)
  try {
    return /^[ -~]*$/.test(name) || stat(written) ? written : locate(written, { cwd, home })
  } catch (error) {
    warn(messageOf(error))
    return written
  }
}

function warnOfSpaces(reader: Reader, file: InstructionFile): void {
  for (const name of spacedImportsIn(file.text).slice(0, MAX_IMPORTS))
    if (reader.stat(targetOf(reader, name, file))?.isFile())
      reader.warn(`${file.path} does not import ${name}, since a space ends a name. Write @"${name}".`)
}

/** The file, then its imports. Breadth first, so that each counts by its shortest route. */
export function loadWithImports(reader: Reader, path: string, origin: Origin, isRule = false): InstructionFile[] {
  const first = readOne(reader, path, origin)
  if (!first) return []
  const queue = [{ file: isRule ? asRule(reader, first) : first, chain: [first.real] }]
  let missing = 0
  for (const { file, chain } of queue) {
    let hasStrayAt = false
    if (/\.(md|markdown)$/i.test(file.path)) file.text = withoutComments(file.text)
    for (const name of importsIn(file.text)) {
      if (queue.length + missing > MAX_IMPORTS) {
        reader.warn(`${path} imports over ${MAX_IMPORTS} files, and the rest were not loaded.`)
        break
      }
      const target = targetOf(reader, name, file)
      const stats = reader.stat(target)
      if (!stats || stats.isDirectory()) {
        hasStrayAt = true
        if (stats || !isMeantAsFile(name)) continue
        missing++
        reader.warn(`${file.path} imports ${name}, and there is no such file.`)
      } else if (chain.length > MAX_HOPS) {
        reader.warn(`${file.path} imports ${name}, which was not loaded: imports go ${MAX_HOPS} files deep.`)
      } else {
        const next = readOne(reader, target, origin, file.path)
        if (next && chain.includes(next.real))
          reader.warn(`${next.path} imports itself${next.real === file.real ? '' : ` through ${file.path}`}.`)
        else if (next && !queue.some((each) => each.file.real === next.real))
          queue.push({ file: { ...next, globs: file.globs }, chain: [...chain, next.real] })
      }
    }
    if (hasStrayAt) warnOfSpaces(reader, file)
  }
  return queue.map(({ file }) => ({ ...file, text: file.text.trim() }))
}
