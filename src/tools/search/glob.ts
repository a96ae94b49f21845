import { statSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod/mini'
import type { ToolContext } from '../../core/tool'
import { locate, statPath } from '../../host/paths'
import { defineTool, nonEmpty, optional } from '../define'
import { notFound, shown } from '../files'
import description from './glob.md' with { type: 'text' }
import { atAnyDepth, listFiles, matcherFor } from './names'

const MAX_FILES = 100

/** The folders at the start of a pattern are part of the path, and are judged as such. */
function split({ pattern, path }: { pattern: string; path?: string | undefined }, context: ToolContext) {
  const [, fixed = '', rest = ''] = /^((?:[^*?[{\\/]*\/)*)(.*)$/s.exec(pattern) ?? []
  const folder = locate(fixed || '.', { ...context, cwd: locate(path || '.', context) })
  return { folder, glob: pattern.includes('/') ? rest || '**' : atAnyDepth(pattern) }
}

export const glob = defineTool({
  name: 'Glob',
  description,
  input: () => ({ pattern: nonEmpty(), path: optional(z.string()) }),
  effects: (input, context) => [{ kind: 'read', path: split(input, context).folder }],
  async run(input, context) {
    const startedAt = performance.now()
    const base = locate(input.path || '.', context)
    const stats = statPath(base)
    if (!stats) throw await notFound(base, context.cwd)
    if (!stats.isDirectory()) throw new Error(`path must be a folder, and ${base} is a file.`)

    const { folder, glob } = split(input, context)
    const { files, notes } = statPath(folder)?.isDirectory()
      ? await listFiles(folder, { pattern: input.pattern, fits: await matcherFor([glob]), withLinks: true }, context)
      : { files: [], notes: [] }

    const filenames = files
      .map((file) => join(folder, file))
      .map((path) => ({ path, time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
      .sort((a, b) => b.time - a.time || (a.path < b.path ? -1 : 1))
      .slice(0, MAX_FILES)
      .map(({ path }) => shown(path, context.cwd))
    const truncated = files.length > MAX_FILES
    if (truncated) notes.push(`The newest ${MAX_FILES} of ${files.length} files. Narrow the pattern to see others.`)
    return {
      content: [filenames.join('\n') || 'No files match.', ...notes.map((note) => `[${note}]`)].join('\n'),
      details: {
        filenames,
        numFiles: filenames.length,
        truncated,
        durationMs: Math.round(performance.now() - startedAt),
      },
    }
  },
})
