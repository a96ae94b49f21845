import { join } from 'node:path'
import * as z from 'zod/mini'
import type { ToolContext } from '../../core/tool'
import { locate, statPath } from '../../host/paths'
import { atLeast, defineTool, nonEmpty, optional } from '../define'
import { notFound, shown, statFile } from '../files'
import description from './grep.md' with { type: 'text' }
import { filesFitting } from './grep-glob'
import type { Listing } from './names'
import { type Found, ripgrepIn } from './ripgrep'

const DEFAULT_LIMIT = 250

const fields = () => ({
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
})

type Input = z.output<z.ZodMiniObject<ReturnType<typeof fields>>>
type Mode = NonNullable<Input['output_mode']>

const given = (flags: unknown[]): string[] =>
  flags.filter((flag): flag is string => typeof flag === 'string' && flag !== '')

const patternFlags = (input: Input): string[] =>
  given([
    input['-i'] && '--ignore-case',
    ...(input.multiline ? ['--multiline', '--multiline-dotall'] : []),
    '--crlf',
    // PCRE2 takes over for look-around and backreferences.
    '--engine=auto',
    `--regexp=${input.pattern}`,
  ])

function contentFlags(input: Input, isFolder: boolean): string[] {
  const around = input['-C'] ?? input.context
  const [before, after] = [input['-B'] ?? around, input['-A'] ?? around]
  return given([
    input['-n'] !== false && '--line-number',
    input['-o'] && '--only-matching',
    before && `--before-context=${before}`,
    after && `--after-context=${after}`,
    '--max-columns=500',
    '--max-columns-preview',
    // One file's name on each of its lines would only cost tokens.
    isFolder ? '--with-filename' : '--no-filename',
  ])
}

async function filesMatching(input: Input, path: string, isFolder: boolean, context: ToolContext): Promise<Listing> {
  const type = input.type ? [`--type=${input.type}`] : []
  const flags = [...patternFlags(input), '--files-with-matches', '--null']
  const fitting = isFolder && input.glob ? await filesFitting(path, input.glob, type, context) : undefined
  const found = await ripgrepIn(fitting?.files.map((file) => join(path, file)) ?? [path], [...flags, ...type], context)
  // A file that was named has been judged already.
  const files = found.output.split('\0').filter((file) => file && (!isFolder || context.mayShow(file)))
  // Sorted, so that `offset` pages through one stable list.
  return {
    files: files.map((file) => shown(file, context.cwd)).sort(),
    notes: [...(fitting?.notes ?? []), ...found.notes],
  }
}

/** Finds the files first, on every core, so that only those which the rules let through are quoted. */
async function search(input: Input, mode: Mode, context: ToolContext): Promise<Found> {
  const path = locate(input.path || '.', context)
  const isFolder = !!statPath(path)?.isDirectory()
  if (!isFolder && !statFile(path)) throw await notFound(path, context.cwd)

  const { files, notes } = await filesMatching(input, path, isFolder, context)
  if (mode === 'files_with_matches') return { output: files.join('\n'), notes }
  const flags = mode === 'count' ? ['--count', '--with-filename'] : contentFlags(input, isFolder)
  const found = await ripgrepIn(files, [...patternFlags(input), ...flags, '--threads=1'], context)
  return { output: found.output, notes: [...new Set([...notes, ...found.notes])] }
}

export const grep = defineTool({
  name: 'Grep',
  description,
  input: fields,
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
