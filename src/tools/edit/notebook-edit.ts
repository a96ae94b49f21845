import * as z from 'zod/mini'
import type { ToolContext } from '../../core/tool'
import { locate } from '../../host/paths'
import { defineTool, nonEmpty, optional } from '../define'
import { notFound, shown } from '../files'
import { diffOf, openTarget, requireEncodable, saveTarget } from './change'
import description from './notebook-edit.md' with { type: 'text' }

const DONE = { replace: 'Replaced', insert: 'Inserted', delete: 'Deleted' }
const MOVED = ' Cells without ids go by position, so the ids of later cells have changed.'

const fields = () => ({
  notebook_path: nonEmpty(),
  new_source: optional(z.string()),
  cell_id: optional(z.string()),
  cell_type: optional(z.enum(['code', 'markdown'])),
  edit_mode: optional(z.enum(['replace', 'insert', 'delete'])),
})

async function prepare(input: z.output<z.ZodMiniObject<ReturnType<typeof fields>>>, context: ToolContext) {
  const { changeCell } = await import('./cells')
  const { edit_mode = 'replace', new_source } = input
  if (new_source === undefined && edit_mode !== 'delete')
    throw new Error(`new_source is required to ${edit_mode} a cell.`)
  const target = openTarget(input.notebook_path, context)
  if (!target.existing) throw await notFound(target.path, context.cwd)
  requireEncodable(target, new_source ?? '')

  const before = target.existing.text
  const { text, id } = changeCell(before, {
    mode: edit_mode,
    id: input.cell_id,
    type: input.cell_type,
    source: new_source ?? '',
  })
  return { target, before, text, id, edit_mode }
}

export const notebookEdit = defineTool({
  name: 'NotebookEdit',
  description,
  input: fields,
  effects: (input, context) => [{ kind: 'write', path: locate(input.notebook_path, context) }],
  async preview(input, context) {
    const { target, text } = await prepare(input, context)
    return diffOf(target, text)
  },
  async run(input, context) {
    const { target, before, text, id, edit_mode } = await prepare(input, context)
    const { hunks: _, ...saved } = await saveTarget(target, text, false)
    const moved = edit_mode !== 'replace' && /^cell-\d+$/.test(id) ? MOVED : ''
    return {
      ...saved,
      content: `${DONE[edit_mode]} cell ${id} in ${shown(target.path, context.cwd)}.${moved}`,
      details: { ...input, edit_mode, cell_id: id, original_file: before, updated_file: text },
    }
  },
})
