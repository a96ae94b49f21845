import { closeSync, openSync, readFileSync, readSync } from 'node:fs'
import { basename } from 'node:path'
import * as z from 'zod/mini'
import { text } from '../../core/content'
import { formatBytes } from '../../core/text'
import type { ToolContext, ToolOutput } from '../../core/tool'
import { locate, realPath } from '../../host/paths'
import { looksBinary } from '../../host/text-file'
import { atLeast, defineTool, nonEmpty, optional } from '../define'
import { notFound, statFile } from '../files'
import description from './read.md' with { type: 'text' }
import { type Range, readText } from './text'

const ROOM = 100_000
const LARGE_ROOM = 400_000
/** For the kinds of file that must be held whole to be decoded. */
const MAX_WHOLE_BYTES = 64_000_000

function firstBytes(path: string): Buffer {
  const fd = openSync(path, 'r')
  try {
    const bytes = Buffer.alloc(8192)
    return bytes.subarray(0, readSync(fd, bytes))
  } finally {
    closeSync(fd)
  }
}

/** The content decides, not the name: a `.png` is often a saved error page. */
async function readByKind(
  path: string,
  size: number,
  range: Range & { pages: string | undefined },
  context: ToolContext,
): Promise<ToolOutput> {
  const unsaved = context.unsaved?.get(realPath(path))
  const whole = () => {
    if (unsaved) return unsaved
    if (size <= MAX_WHOLE_BYTES) return readFileSync(path)
    throw new Error(
      `${path} is ${formatBytes(size)}, and the limit for this kind of file is ${formatBytes(MAX_WHOLE_BYTES)}.`,
    )
  }
  const start = firstBytes(path)
  const signature = start.toString('latin1', 0, 5)
  if (signature === '%PDF-') return (await import('./pdf')).readPdf(path, whole(), range.pages, range.room)
  if (looksBinary(start) || /^(\x89PNG|\xff\xd8\xff)/.test(signature))
    return (await import('./binary')).readBinary({ path, size, start, whole }, context.blobs)
  const notebook =
    path.endsWith('.ipynb') && (await (await import('./notebook')).readNotebook(path, whole(), range, context.blobs))
  return notebook || readText(path, size, range, context.signal, unsaved)
}

export const read = defineTool({
  name: 'Read',
  aliases: ['NotebookRead'],
  description,
  // It pages by itself, within `room`.
  resultLimit: LARGE_ROOM * 1.1,
  input: () => ({
    file_path: nonEmpty(),
    offset: optional(atLeast(0), 'First line, from 1'),
    limit: optional(atLeast(1), 'Number of lines'),
    pages: optional(z.string(), 'PDF pages, like "1-5"'),
    allow_large: optional(z.boolean()),
  }),
  effects: (input, context) => [{ kind: 'read', path: locate(input.file_path, context) }],
  async run(input, context) {
    const path = locate(input.file_path, context)
    const stats = statFile(path)
    if (!stats) throw await notFound(path, context.cwd)
    const range = {
      first: input.offset || 1,
      limit: input.limit ?? Infinity,
      room: input.allow_large ? LARGE_ROOM : ROOM,
      pages: input.pages,
    }
    const output = await readByKind(path, stats.size, range, context)
    if (basename(path) === basename(input.file_path)) return output
    const content = typeof output.content === 'string' ? [text(output.content)] : output.content
    return { ...output, content: [text(`[The name on disk is spelled differently: ${path}]`), ...content] }
  },
})
