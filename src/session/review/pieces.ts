/** Cuts the agent's change to one path into the pieces that are kept or reverted one by one. */
import { isSame } from '../../core/change'
import type { Hunk } from '../../core/tool'
import { digest } from '../../host/digest'
import { hunksBetween, linesIn } from '../../host/hunks'
import type { State, Store } from '../undo/reverse'
import { whyLost } from './baseline'
import { textsOf } from './text'

export interface Cut {
  change: 'created' | 'deleted' | 'changed'
  hunk?: Hunk
  note?: string
  /** Made of the content and not its place, so it lasts while other pieces come and go. */
  identity: string
  /** What the path holds without this piece. Missing if that is not known. */
  without?(): State
}

const unlessFolder = (state: State) => (state?.type === 'folder' ? undefined : state)

const sideOf = ({ lines }: Hunk, skipped: string) =>
  lines.flatMap((line) => (line[0] === skipped ? [] : line.slice(1))).join('\n')

function hunkCuts(base: State, now: State, change: Cut['change'], store: Store): Cut[] | undefined {
  const found = textsOf([base, now], store)
  if (!found) return undefined
  const [before = '', after = ''] = found.texts
  const [oldLines, newLines] = [linesIn(before), linesIn(after)]
  const seen = new Map<string, number>()
  return hunksBetween(before, after).map((raw) => {
    const [oldAt, newAt] = [raw.oldStart - 1, raw.newStart - 1]
    const [old, current] = [oldLines.slice(oldAt, oldAt + raw.oldLines), newLines.slice(newAt, newAt + raw.newLines)]
    const content = digest(JSON.stringify([old, current]))
    seen.set(content, (seen.get(content) ?? 0) + 1)
    const hunk = { ...raw, lines: raw.lines.map((line) => found.readable(line).replace(/^(.)\uFEFF/, '$1')) }
    const isUnseen = change === 'changed' && sideOf(hunk, '+') === sideOf(hunk, '-')
    const reverted = () => [...newLines.slice(0, newAt), ...old, ...newLines.slice(newAt + raw.newLines)].join('')
    return {
      change,
      hunk,
      ...(isUnseen && { note: 'Only line ends or the encoding differ.' }),
      identity: `${change} ${content} ${seen.get(content)}`,
      without: () => (base && now?.type === 'file' ? found.save(reverted(), now.mode) : base),
    }
  })
}

function modeCuts(base: State, now: State): Cut[] {
  if (!base || !now || base.type !== now.type || base.type === 'link' || now.type === 'link') return []
  const note = `Its mode went from ${base.mode.toString(8)} to ${now.mode.toString(8)}.`
  const without = () => ({ ...now, mode: base.mode })
  return base.mode === now.mode ? [] : [{ change: 'changed', note, identity: note, without }]
}

function describe(state: State): string {
  if (state?.type === 'link') return `a link to ${state.target}`
  return state?.type === 'file' && state.size > 0 ? `a file of ${state.size} bytes` : 'an empty file'
}

function wholeNote(before: State, after: State): string {
  const sides = [before && `was ${describe(before)}`, after && `is ${describe(after)}`].filter(Boolean).join(', and ')
  const isBinary = [before, after].every((state) => !state || (state.type === 'file' && state.size > 0))
  return `It ${sides}.${isBinary ? ' It cannot be shown as lines of text.' : ''}`
}

/** Folders come and go with the files in them. `version` tells apart the changes to a file that has no copy. */
export function cutsOf(base: State, now: State, version: string, store: Store): Cut[] {
  const [before, after] = [unlessFolder(base), unlessFolder(now)]
  const isSameContent =
    before?.type === 'file' && after?.type === 'file' && isSame({ ...before, mode: after.mode }, after)
  if (isSame(before, after) || isSameContent) return modeCuts(base, now)
  const change = before ? (after ? 'changed' : 'deleted') : 'created'
  const lost = whyLost(before, store) ?? whyLost(after, store)
  if (lost) return [{ change, note: `It has no checkpoint: ${lost}.`, identity: `lost ${version}` }]

  const cuts = hunkCuts(before, after, change, store)
  if (cuts && cuts.length > 0) return [...cuts, ...modeCuts(base, now)]
  return [{ change, note: wholeNote(before, after), identity: JSON.stringify([before, after]), without: () => base }]
}
