/** The files in a workspace that a later session takes for its owner's word. */
import { lstatSync } from 'node:fs'
import { dirname, relative, resolve } from 'node:path'
import { isInside } from '../../core/text'
import { realPath, statPath } from '../../host/paths'
import { findBelow } from '../../host/sandbox/find'
import { loadMemoryKit } from '../../runtime'

export const SET_ASIDE = '.unapproved'

const AT_THE_TOP = /^(SOUL|IDENTITY|USER|TOOLS|HEARTBEAT|MEMORY)\.md$/i
const ANYWHERE = /(^|\/)((CLAUDE|CLAUDE\.local|AGENTS)\.md$|\.mcp\.json$|\.(claude|latigo|agents)($|\/))/i

export function hasInstructionName(folder: string, path: string): boolean {
  if (!isInside(folder, path) || path.endsWith(SET_ASIDE)) return false
  const name = relative(folder, path)
  return AT_THE_TOP.test(name) || ANYWHERE.test(name)
}

/** Files and links. A folder of such a name is searched, and may be the sandbox's placeholder. */
export const namedInstructions = (folder: string): Promise<string[]> =>
  findBelow(folder, {
    depth: Infinity,
    matches: (path) =>
      hasInstructionName(folder, path) && lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false,
    skips: (name) => name === '.git' || name === 'node_modules',
  })

/** As real paths, with what they link to and import. An import that is missing counts if it is Markdown. */
export async function obeyedIn(folder: string): Promise<string[]> {
  const { importsIn, readMarkdown } = await loadMemoryKit()
  const [paths, found] = [await namedInstructions(folder), new Set<string>()]
  for (const path of paths) {
    try {
      const real = realPath(path)
      const stats = statPath(real)
      if (found.has(real) || !isInside(folder, real) || real === folder || (!stats && !real.endsWith('.md'))) continue
      found.add(real)
      if (!stats?.isFile() || !/\.(md|markdown)$/i.test(real)) continue
      const imports = importsIn(readMarkdown(real, 'the file', () => {})).map((name) => resolve(dirname(real), name))
      paths.push(...imports.filter((each) => !statPath(each)?.isDirectory()))
    } catch {
      // What cannot be read here loads nothing in a session either, which says why.
    }
  }
  return [...found]
}
