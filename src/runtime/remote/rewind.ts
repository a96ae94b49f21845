/** Puts the files back as they were ahead of a prompt, which a program names by the id that it gave it. */
import { resolve } from 'node:path'
import type { Gap } from '../../core/change'
import { UserError } from '../../core/errors'
import { readTimeline } from '../../session/undo/timeline'
import { previewUndo, type Workplace } from '../undo'
import { previewHunks } from '../undo-preview'

interface Rewound {
  paths: string[]
  insertions: number
  deletions: number
  /** What stays as it is, and why. */
  left: Gap[]
}

function promptNumber({ log, place }: Workplace, uuid: string): number {
  for (const entry of log.history()) {
    if (entry.kind !== 'user' || (entry.uuid !== uuid && entry.id !== uuid)) continue
    const prompt = readTimeline(place).prompts.find(({ id }) => id === entry.id)
    if (prompt) return prompt.number
  }
  throw new UserError(`This session has no user message with the uuid ${uuid}.`)
}

export async function rewindFiles(workplace: Workplace, uuid: string, isDry: boolean): Promise<Rewound> {
  const preview = previewUndo(workplace, { to: promptNumber(workplace, uuid), only: 'files' })
  const lines = (await previewHunks(preview)).flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines))
  const { failed = [] } = isDry || preview.files.length + preview.left.length === 0 ? {} : preview.apply()
  const files = preview.files.filter(({ before, after }) => (after ?? before)?.type !== 'folder')
  return {
    paths: files.map(({ path }) => resolve(workplace.root, path)),
    insertions: lines.filter((line) => line.startsWith('+')).length,
    deletions: lines.filter((line) => line.startsWith('-')).length,
    left: [...preview.left, ...failed, ...preview.doubtful, ...preview.gaps],
  }
}
