import * as z from 'zod/mini'
import type { ToolContext } from '../../core/tool'
import { locate } from '../../host/paths'
import { defineTool, nonEmpty } from '../define'
import { shown } from '../files'
import { diffOf, openTarget, requireEncodable, saveTarget, type Target } from './change'
import { withLineEndingsOf } from './replace'
import description from './write.md' with { type: 'text' }

const UNSEEN = {
  never: 'already exists, and you have not read it whole',
  stale: 'has changed since you last read it',
}

/** The text that puts `content` in place of all that the file holds. */
export function replacement(target: Target, content: string): string {
  const { existing } = target
  if (existing?.text && existing.seen !== 'current')
    throw new Error(
      `${target.path} ${UNSEEN[existing.seen]}. Nothing was written. Read all of it first, so that nothing in it is lost. If Read cuts some of it short, use Edit.`,
    )
  const body = existing?.bom ? content.replace(/^\uFEFF/, '') : content
  requireEncodable(target, body)
  return withLineEndingsOf(existing?.text ?? '', body)
}

function prepare({ file_path, content }: { file_path: string; content: string }, context: ToolContext) {
  const target = openTarget(file_path, context)
  return { target, text: replacement(target, content) }
}

export const write = defineTool({
  name: 'Write',
  description,
  input: () => ({ file_path: nonEmpty(), content: z.string() }),
  effects: (input, context) => [{ kind: 'write', path: locate(input.file_path, context) }],
  async preview(input, context) {
    const { target, text } = prepare(input, context)
    return diffOf(target, text)
  },
  async run(input, context) {
    const { target, text } = prepare(input, context)
    const { existing } = target
    const { hunks, ...saved } = await saveTarget(target, text, true)
    return {
      ...saved,
      content: `${existing ? 'Replaced' : 'Created'} ${shown(target.path, context.cwd)}.`,
      details: {
        type: existing ? 'update' : 'create',
        filePath: target.path,
        content: input.content,
        structuredPatch: existing ? hunks : [],
        originalFile: existing?.text ?? null,
        userModified: false,
      },
    }
  },
})
