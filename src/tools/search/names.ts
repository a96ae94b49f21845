/** Finds files by name. ripgrep only lists them: its own globs override .gitignore, and tell NFC from NFD. */
import { existsSync, statSync } from 'node:fs'
import type { ToolContext } from '../../core/tool'
import { ripgrep } from './ripgrep'

export interface Listing {
  /** Relative to the folder. */
  files: string[]
  notes: string[]
}

/** A pattern without a slash matches at any depth. */
export const atAnyDepth = (pattern: string): string => (pattern.includes('/') ? pattern : `**/${pattern}`)

export async function matcherFor(globs: string[]): Promise<(path: string) => boolean> {
  const { default: picomatch } = await import('picomatch')
  // Bare parentheses would be a regex group, and web frameworks name folders like `(auth)`.
  const literal = (glob: string) => glob.normalize().replace(/(?<![\\?*+@!])\(([^()|]*)\)/g, '\\($1\\)')
  const matches = picomatch(globs.map(literal), { dot: true })
  return (path) => matches(path.normalize())
}

/**
 * ripgrep follows all links or lists none. Its debug log names what it passed over for not being a regular file,
 * after the ignore rules, which saves a second walk. The version is pinned, and a test holds it to these words.
 */
const PASSED_OVER = /^rg: DEBUG\|.*?: ignoring (?:\.\/)?(.+): failed to pass haystack filter/gm

const linksToFiles = (log: string, folder: string): string[] =>
  [...log.matchAll(PASSED_OVER)]
    .map(([, name = '']) => name)
    .filter((name) => existsSync(`${folder}/${name}`) && statSync(`${folder}/${name}`).isFile())

interface Wanted {
  pattern: string
  fits(file: string): boolean
  flags?: string[]
  /** Not for a search of contents: a link may lead out of the folder that was permitted. */
  withLinks?: boolean
}

/** Ignored files count only if no other fits, and installed packages only if `pattern` names their folder. */
export async function listFiles(
  folder: string,
  { pattern, fits, flags = [], withLinks }: Wanted,
  context: ToolContext,
): Promise<Listing> {
  async function list(...more: string[]): Promise<Listing> {
    const args = [...(withLinks ? ['--debug'] : []), '--files', '--null', ...flags, ...more]
    const { output, notes, log } = await ripgrep(args, folder, context)
    const names = [...output.split('\0'), ...linksToFiles(log, folder)]
    return {
      files: names.filter((file) => file && fits(file) && context.mayShow(`${folder}/${file}`)),
      notes,
    }
  }
  const kept = await list()
  if (kept.files.length > 0) return kept
  const { files, notes } = await list(
    '--no-ignore',
    ...(pattern.includes('node_modules') ? [] : ['--glob=!node_modules']),
  )
  return files.length > 0 ? { files, notes: ['Only ignored files match.', ...notes] } : kept
}
