/** Grep's `glob`, in the forms that models write it. */
import { join, relative } from 'node:path'
import type { ToolContext } from '../../core/tool'
import { atAnyDepth, type Listing, listFiles, matcherFor } from './names'

/** A comma outside braces, or a space before what can only be another pattern. */
const BETWEEN_PATTERNS = /,(?![^{]*\})\s*|\s+(?=[*!])/

export async function filesFitting(
  folder: string,
  glob: string,
  flags: string[],
  context: ToolContext,
): Promise<Listing> {
  const patterns = glob.trim().split(BETWEEN_PATTERNS).filter(Boolean)
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'))
  const unwanted = patterns.filter((pattern) => pattern.startsWith('!'))
  const isWanted = await matcherFor(wanted.map((pattern) => atAnyDepth(pattern).replace(/\/$/, '/**')))
  const isRooted = await matcherFor(wanted.filter((pattern) => pattern.startsWith('/')))
  // To leave out a folder is to leave out what it holds.
  const isUnwanted = await matcherFor(
    unwanted.map((pattern) => atAnyDepth(pattern.slice(1).replace(/\/$/, ''))).flatMap((name) => [name, `${name}/**`]),
  )

  const prefix = relative(context.cwd, folder)
  function fits(file: string): boolean {
    // A pattern may start from the searched folder, from the working directory or from the root.
    const fromCwd = join(prefix, file)
    const isIncluded = wanted.length === 0 || isWanted(file) || isWanted(fromCwd) || isRooted(join(folder, file))
    return isIncluded && !isUnwanted(file) && !isUnwanted(fromCwd)
  }
  const { files, notes } = await listFiles(folder, { pattern: wanted.join(), fits, flags }, context)
  return { files: files.sort(), notes: files.length > 0 ? notes : ['No file fits the glob.', ...notes] }
}
