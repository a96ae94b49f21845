/** Changes one cell in a notebook's JSON text. All other bytes stay, so that diffs show only that cell. */
import { isDeepStrictEqual } from 'node:util'
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser'
import type { JsonObject } from '../../core/content'
import { cellId, type Notebook, parseNotebook } from '../notebook'

interface CellChange {
  mode: 'replace' | 'insert' | 'delete'
  id: string | undefined
  type: 'code' | 'markdown' | undefined
  source: string
}

const endOf = (node: Node) => node.offset + node.length

/** New source makes a code cell's old outputs untrue, so they go. */
function withSource(cell: JsonObject, { type, source }: CellChange): JsonObject {
  const cell_type = type ?? cell.cell_type
  const run =
    cell_type === 'code'
      ? { execution_count: null, outputs: [], attachments: undefined }
      : { execution_count: undefined, outputs: undefined }
  return { ...cell, cell_type, ...run, source: source.match(/[^\n]*\n|[^\n]+/g) ?? [] }
}

/** A cell's new text. Its unchanged members are copied: printing them again would respell numbers and escapes. */
function rewritten(
  text: string,
  node: Node,
  [before, after]: [JsonObject, JsonObject],
  render: (value: unknown) => string,
): string {
  const members = node.children ?? []
  const [first, second, last] = [members[0], members[1], members.at(-1)]
  const [firstKey, firstValue] = first?.children ?? []
  if (!first || !second || !last || !firstKey || !firstValue) return render(after)
  const [colon, comma] = [text.slice(endOf(firstKey), firstValue.offset), text.slice(endOf(first), second.offset)]

  const keys = Object.keys(after).filter((key) => after[key] !== undefined)
  // New keys go where Jupyter would put them.
  if (keys.some((key) => !(key in before))) keys.sort()
  const written = keys.map((key) => {
    const member = members.find((member) => member.children?.[0]?.value === key)
    const isSame = member && isDeepStrictEqual(before[key], after[key])
    return isSame ? text.slice(member.offset, endOf(member)) : JSON.stringify(key) + colon + render(after[key])
  })
  return text.slice(node.offset, first.offset) + written.join(comma) + text.slice(endOf(last), endOf(node))
}

function newCell(notebook: Notebook): JsonObject {
  const hasIds = Number(notebook.nbformat) > 4 || Number(notebook.nbformat_minor) >= 5
  // In Jupyter's own order of keys. Those left undefined are not written.
  return {
    cell_type: 'code',
    execution_count: undefined,
    id: hasIds ? crypto.randomUUID().slice(0, 8) : undefined,
    metadata: {},
  }
}

function indexOfCell({ cells }: Notebook, id: string | undefined): number {
  const ids = cells.map(cellId)
  if (id !== undefined && ids.includes(id)) return ids.indexOf(id)
  throw new Error(
    `${id === undefined ? 'cell_id is required' : `No cell has the id "${id}"`}. The ids are: ${ids.join(', ') || 'none'}.`,
  )
}

export function changeCell(text: string, change: CellChange): { text: string; id: string } {
  const notebook = parseNotebook(text)
  const tree = notebook && parseTree(text)
  const list = tree && findNodeAtLocation(tree, ['cells'])
  if (!notebook || !list?.children)
    throw new Error('The file is not a Jupyter notebook: it must be JSON with a list of cells.')

  const [, newline = '', unit = ''] = /^\s*\{(\r?\n)([ \t]*)/.exec(text) ?? []
  const lineStart = newline + unit + unit
  const render = (value: unknown, start = lineStart) => JSON.stringify(value, null, unit).replaceAll('\n', start)
  const splice = (from: number, to: number, insert = '') => text.slice(0, from) + insert + text.slice(to)

  const index = change.mode === 'insert' && !change.id ? -1 : indexOfCell(notebook, change.id)
  const [previous, node, next] = [-1, 0, 1].map((step) => list.children?.[index + step])
  const cell = notebook.cells[index]
  if (change.mode === 'insert' || !node || !cell) {
    const added = withSource(newCell(notebook), change)
    const id = cellId(added, index + 1)
    if (node) return { id, text: splice(endOf(node), endOf(node), `,${lineStart}${render(added)}`) }
    if (next) return { id, text: splice(next.offset, next.offset, `${render(added)},${lineStart}`) }
    return { id, text: splice(list.offset, endOf(list), `[${lineStart}${render(added)}${newline}${unit}]`) }
  }

  const id = cellId(cell, index)
  if (change.mode === 'replace') {
    const changed = rewritten(text, node, [cell, withSource(cell, change)], (value) => render(value, lineStart + unit))
    return { id, text: splice(node.offset, endOf(node), changed) }
  }
  if (next) return { id, text: splice(node.offset, next.offset) }
  return { id, text: previous ? splice(endOf(previous), endOf(node)) : splice(list.offset, endOf(list), '[]') }
}
