/** Finds files by name. ripgrep only lists them: its own globs override .gitignore, and tell NFC from NFD. */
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

/** Ignored files count only if no other fits, and installed packages only if `pattern` names their folder. */
export async function listFiles(
  folder: string,
  { pattern, fits, flags = [] }: { pattern: string; fits(file: string): boolean; flags?: string[] },
  context: ToolContext,
): Promise<Listing> {
  async function list(...more: string[]): Promise<Listing> {
    const { output, notes } = await ripgrep(['--files', '--null', ...flags, ...more], folder, context)
    return {
      files: output.split('\0').filter((file) => file && fits(file) && context.mayShow(`${folder}/${file}`)),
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
