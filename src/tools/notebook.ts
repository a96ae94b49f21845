/** The parts of Jupyter's format that Read and NotebookEdit both need. */
import { isObject, type JsonObject, parseJson } from '../core/content'

export interface Notebook extends JsonObject {
  cells: JsonObject[]
}

export function parseNotebook(text: string): Notebook | undefined {
  const value = parseJson(text)
  return isObject(value) && Array.isArray(value.cells) && value.cells.every(isObject) ? (value as Notebook) : undefined
}

/** Cells have had ids only since format 4.5. */
export const cellId = (cell: JsonObject, index: number): string =>
  typeof cell.id === 'string' ? cell.id : `cell-${index}`

/** Jupyter stores text as a string or as a list of lines. */
export const joined = (text: unknown): string =>
  Array.isArray(text) ? text.join('') : typeof text === 'string' ? text : ''
