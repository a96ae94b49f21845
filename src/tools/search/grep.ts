import { statSync } from 'node:fs'
import * as z from 'zod/mini'
import { locate } from '../../host/paths'
import { atLeast, defineTool, nonEmpty, optional } from '../define'
import { notFound, shown, statFile } from '../files'
import description from './grep.md' with { type: 'text' }
import { ripgrep } from './ripgrep'

const DEFAULT_LIMIT = 250

const input = {
  pattern: nonEmpty(),
  path: optional(z.string()),
  glob: optional(z.string(), 'Like "*.{ts,tsx}"'),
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

function flagsFor(input: Input, mode: NonNullable<Input['output_mode']>): string[] {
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
  // File names on disk may be composed or decomposed.
  const globs = input.glob ? new Set([input.glob, input.glob.normalize('NFC'), input.glob.normalize('NFD')]) : []
  return [
    ...{ content, count: ['--count'], files_with_matches: ['--files-with-matches'] }[mode],
    input['-i'] && '--ignore-case',
    ...(input.multiline ? ['--multiline', '--multiline-dotall'] : []),
    input.type && `--type=${input.type}`,
    ...[...globs].map((glob) => `--glob=${glob}`),
    // Sorted, so that `offset` pages through one stable list.
    '--sort=path',
    '--with-filename',
    '--crlf',
    `--regexp=${input.pattern}`,
  ].filter((flag) => typeof flag === 'string' && flag !== '') as string[]
}

export const grep = defineTool({
  name: 'Grep',
  description,
  input,
  effects: ({ path }, context) => [{ kind: 'read', path: locate(path || '.', context) }],
  async run(input, context) {
    const path = locate(input.path || '.', context)
    const isFolder = statSync(path, { throwIfNoEntry: false })?.isDirectory()
    if (!isFolder && !statFile(path)) throw await notFound(path, context.cwd)

    const { output_mode: mode = 'files_with_matches', offset = 0, head_limit: limit = DEFAULT_LIMIT } = input
    const target = path === context.cwd ? [] : [shown(path, context.cwd).replace(/^-/, './-')]
    const { output, caveat } = await ripgrep([...flagsFor(input, mode), ...target], context.cwd, context)
    const all = output ? output.replace(/\r?\n$/, '').split(/\r?\n/) : []
    const lines = all.slice(offset, limit > 0 ? offset + limit : undefined)
    const next = offset + lines.length

    const notes = [
      next < all.length &&
        `Partial: ${offset + 1}-${next} of ${all.length}. Narrow the search, or continue with offset ${next}.`,
      caveat,
    ]
    const content = lines.join('\n')
    const filenames =
      mode === 'content' ? [] : lines.map((line) => (mode === 'count' ? line.replace(/:\d+$/, '') : line))
    const nothing = all.length > 0 ? `offset ${offset} is past the ${all.length} results.` : 'No matches.'
    return {
      content: [content || nothing, ...notes.flatMap((note) => (note ? [`[${note}]`] : []))].join('\n'),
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
