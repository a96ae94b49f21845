/** What people are shown of a call: a diff, an exit code or a script. */
import type { Checked } from './receipt'

export interface Hunk {
  oldStart: number
  oldLines: number
  newStart: number
  newLines: number
  lines: string[]
}

export interface FileDiff {
  path: string
  hunks: Hunk[]
  movedFrom?: string
  isDeleted?: boolean
}

export interface ScriptView {
  type: 'script'
  name: string
  script: string
  /** Where it comes from, its arguments and its limits. */
  notes: string[]
}

/** The half of a result that is for people. */
export type View =
  | { type: 'diff'; path: string; hunks: Hunk[] }
  | { type: 'patch'; files: FileDiff[] }
  | { type: 'shell'; exitCode: number | null; checked?: Checked }
  | ScriptView

export const diffsIn = (view: View | undefined): FileDiff[] =>
  view?.type === 'diff' ? [view] : view?.type === 'patch' ? view.files : []

export const diffTitle = ({ path, movedFrom, isDeleted }: FileDiff): string =>
  movedFrom ? `${movedFrom} → ${path}` : isDeleted ? `${path} (deleted)` : path

export const hunkLines = ({ oldStart, oldLines, newStart, newLines, lines }: Hunk): string[] => [
  `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
  ...lines.map((line) => line.replace(/\r$/, '')),
]
