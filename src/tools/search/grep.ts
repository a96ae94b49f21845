import { statSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod/mini'
import type { ToolContext } from '../../core/tool'
import { locate } from '../../host/paths'
import { atLeast, defineTool, nonEmpty, optional } from '../define'
import { notFound, shown, statFile } from '../files'
import description from './grep.md' with { type: 'text' }
import { filesFitting } from './grep-glob'
import { type Found, ripgrep, ripgrepIn } from './ripgrep'

const DEFAULT_LIMIT = 250

const input = {
  pattern: nonEmpty(),
  path: optional(z.string()),
  glob: optional(z.string(), 'Like "*.{ts,tsx}" or "src/**/*.py"'),
  type: optional(z.string(), 'Like "py"'),
  output_mode: optional(z.enum(['files_with_matches', 'content', 'count'])),
  '-i': optional(z.boolean()),
  '-n': optional(z.boolean()),
  '-o': optional(z.boolean()),
  '-A': optional(atLeast(0)),
  '-B': optional(atLeast(0)),
  '-C': optional(atLeast(0)),
  context: optional(atLeast(0)),
  multiline: optional(z.boolean()),
  head_limit: optional(atLeast(0), `Default ${DEFAULT_LIMIT}`),
  offset: optional(atLeast(0)),
}

type Input = z.output<z.ZodMiniObject<typeof input>>
type Mode = NonNullable<Input['output_mode']>

function flagsFor(input: Input, mode: Mode): string[] {
  const around = input['-C'] ?? input.context
  const [before, after] = [input['-B'] ?? around, input['-A'] ?? around]
  const content = [
    input['-n'] !== false && '--line-number',
    input['-o'] && '--only-matching',
    before && `--before-context=${before}`,
    after && `--after-context=${after}`,
    '--max-columns=500',
    '--max-columns-preview',
  ]
  return [
    ...{ content, count: ['--count'], files_with_matches: ['--files-with-matches'] }[mode],
    input['-i'] && '--ignore-case',
    ...(input.multiline ? ['--multiline', '--multiline-dotall'] : []),
    // Sorted, so that `offset` pages through one stable list.
    '--sort=path',
    '--crlf',
    `--regexp=${input.pattern}`,
  ].filter((flag) => typeof flag === 'string' && flag !== '') as string[]
}

async function search(input: Input, mode: Mode, context: ToolContext): Promise<Found> {
  const path = locate(input.path || '.', context)
  const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory()
  if (!isFolder && !statFile(path)) throw await notFound(path, context.cwd)

  // One file's name on each of its lines would only cost tokens.
  const flags = [...flagsFor(input, mode), isFolder || mode !== 'content' ? '--with-filename' : '--no-filename']
  const type = input.type ? [`--type=${input.type}`] : []
  if (isFolder && input.glob) {
    const { files, notes } = await filesFitting(path, input.glob, type, context)
    const found = await ripgrepIn(
      files.map((file) => shown(join(path, file), context.cwd)),
      flags,
      context,
    )
    return { ...found, notes: [...notes, ...found.notes] }
  }
  // Given `.`, ripgrep would start every name with `./`.
  if (path === context.cwd) return ripgrep([...flags, ...type], path, context)
  return ripgrepIn([shown(path, context.cwd)], [...flags, ...type], context)
}

export const grep = defineTool({
  name: 'Grep',
  description,
  input,
  effects: ({ path }, context) => [{ kind: 'read', path: locate(path || '.', context) }],
  async run(input, context) {
    const { output_mode: mode = 'files_with_matches', offset = 0, head_limit: limit = DEFAULT_LIMIT } = input
    const { output, notes } = await search(input, mode, context)
    const all = output ? output.replace(/\r?\n$/, '').split(/\r?\n/) : []
    const lines = all.slice(offset, limit > 0 ? offset + limit : undefined)
    const next = offset + lines.length

    if (next < all.length)
      notes.unshift(
        `Partial: ${offset + 1}-${next} of ${all.length}. Narrow the search, or continue with offset ${next}.`,
      )
    const content = lines.join('\n')
    const filenames =
      mode === 'content' ? [] : lines.map((line) => (mode === 'count' ? line.replace(/:\d+$/, '') : line))
    const nothing = all.length > 0 ? `offset ${offset} is past the ${all.length} results.` : 'No matches.'
    return {
      content: [content || nothing, ...notes.map((note) => `[${note}]`)].join('\n'),
      details: {
        mode,
        filenames,
        numFiles: filenames.length,
        ...(mode === 'content' && { content, numLines: lines.length }),
        ...(mode === 'count' && {
          content,
          numMatches: lines.reduce((total, line) => total + Number(line.split(':').at(-1)), 0),
        }),
      },
    }
  },
})
