import * as z from 'zod/mini'
import { locate } from '../../host/paths'
import { defineTool, nonEmpty } from '../define'
import { shown } from '../files'
import { openTarget, requireEncodable, saveTarget } from './change'
import { withLineEndingsOf } from './replace'
import description from './write.md' with { type: 'text' }

const UNSEEN = {
  never: 'already exists, and you have not read it whole',
  stale: 'has changed since you last read it',
}

export const write = defineTool({
  name: 'Write',
  description,
  input: { file_path: nonEmpty(), content: z.string() },
  effects: (input, context) => [{ kind: 'write', path: locate(input.file_path, context) }],
  async run({ file_path, content }, context) {
    const target = openTarget(file_path, context)
    const { existing } = target
    if (existing?.text && existing.seen !== 'current')
      throw new Error(
        `${target.path} ${UNSEEN[existing.seen]}. Nothing was written. Read all of it first, so that nothing in it is lost. If Read cuts some of it short, use Edit.`,
      )
    const body = existing?.bom ? content.replace(/^\uFEFF/, '') : content
    requireEncodable(target, body)

    const { hunks, ...saved } = await saveTarget(target, withLineEndingsOf(existing?.text ?? '', body), true)
    return {
      ...saved,
      content: `${existing ? 'Replaced' : 'Created'} ${shown(target.path, context.cwd)}.`,
      details: {
        type: existing ? 'update' : 'create',
        filePath: target.path,
        content,
        structuredPatch: existing ? hunks : [],
        originalFile: existing?.text ?? null,
      },
    }
  },
})
