import { realpathSync } from 'node:fs'
import { stripVTControlCharacters } from 'node:util'
import { type Content, isObject, type JsonObject, objectOf, text } from '../../core/content'
import { clip, count } from '../../core/text'
import type { Blobs, ToolOutput } from '../../core/tool'
import { digest } from '../../host/digest'
import { admitImage } from '../../host/image'
import { plainText } from '../../host/text-file'
import { cellId, joined, parseNotebook } from '../notebook'
import type { Range } from './text'

const OUTPUT_LIMIT = 4000
const MAX_IMAGES = 10

async function outputOf(output: JsonObject, blobs: Blobs): Promise<Content> {
  const data = objectOf(output.data)
  const picture = joined(data['image/png'] ?? data['image/jpeg'])
  if (picture)
    return admitImage(Buffer.from(picture, 'base64'), blobs).catch(() => text('[An image that cannot be decoded]'))
  const traceback = Array.isArray(output.traceback) ? output.traceback.join('\n') : ''
  const error = output.ename ? `${output.ename}: ${output.evalue}\n${traceback}` : ''
  const said = joined(output.text) || joined(data['text/plain']) || error || Object.keys(data).join(', ')
  return text(`[output]\n${clip(stripVTControlCharacters(said).trimEnd(), OUTPUT_LIMIT)}`)
}

/** Undefined if the file is not a notebook after all. The range counts cells. */
export async function readNotebook(
  path: string,
  bytes: Buffer,
  range: Range,
  blobs: Blobs,
): Promise<ToolOutput | undefined> {
  const cells = parseNotebook(plainText(bytes))?.cells
  if (!cells) return undefined
  if (range.first > Math.max(cells.length, 1))
    throw new Error(`offset ${range.first} is past the end: ${path} has ${count(cells.length, 'cell')}.`)

  const content: Content[] = []
  const left = { characters: range.room, images: MAX_IMAGES }
  const hasRoom = () => left.characters > 0 && left.images > 0
  function add(part: Content): void {
    content.push(part)
    if (part.type === 'image') left.images--
    else left.characters -= part.text.length
  }

  let next = range.first - 1
  let lastWhole = next
  for (const cell of cells.slice(next, next + range.limit)) {
    if (!hasRoom()) break
    const source = joined(cell.source)
    const outputs = Array.isArray(cell.outputs) ? cell.outputs.filter(isObject) : []
    add(text(`--- ${cell.cell_type} cell, id ${cellId(cell, next++)} ---\n${clip(source, range.room)}`))
    let shown = 0
    for (const output of outputs) {
      if (!hasRoom()) break
      add(await outputOf(output, blobs))
      shown++
    }
    if (source.length > range.room || shown < outputs.length)
      add(text('[Partial: the rest of this cell does not fit. See it with jq in the shell.]'))
    else lastWhole = next
  }
  if (next < cells.length)
    content.push(text(`[Partial: cells ${range.first}-${next} of ${cells.length}. Continue with offset ${next + 1}.]`))
  // A cell that does not fit uses up the room, so only the last can be cut.
  const page = {
    path: realpathSync(path),
    digest: digest(bytes),
    first: range.first,
    last: lastWhole,
    total: cells.length,
  }
  return {
    content: cells.length > 0 ? content : 'The notebook has no cells.',
    details: { type: 'notebook', file: { filePath: path, cells: cells.slice(range.first - 1, next) } },
    state: { page },
  }
}
