/** Undo and redo: each is first a preview, and then entries in the log and writes to the disk. */
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { type Outcome, redoNotice, undoNotice } from '../context/undo'
import type { Changes, FileChange, FileState, Gap } from '../core/change'
import type { Notice, Stamp } from '../core/entry'
import type { Env } from '../core/env'
import { UserError } from '../core/errors'
import { requireSession } from '../session/catalog'
import type { Log } from '../session/log'
import type { SessionPlace } from '../session/place'
import { readRecord, withReverts } from '../session/review/record'
import { applyChanges, setAside } from '../session/undo/apply'
import { type Plan, planReversal } from '../session/undo/plan'
import type { Store } from '../session/undo/reverse'
import { type Prompt, readTimeline, type Timeline } from '../session/undo/timeline'

export interface UndoChoice {
  /** The number of the prompt to go back to. */
  to?: number | undefined
  only?: 'files' | 'conversation' | undefined
  /** Also reverse changes that may be the user's own. */
  uncertain?: boolean | undefined
}

export interface Preview extends Plan {
  /** For an undo, the prompt that it goes back to. */
  prompt?: string
  /** What becomes of the conversation, if anything. */
  conversation?: { drops: number } | 'returns' | undefined
  /** Changed, and perhaps not safe to reverse. */
  doubtful: Gap[]
  gaps: Gap[]
  load(state: FileState): Buffer | undefined
  /** `originals` is a folder with the earlier content of the files that were left. */
  apply(): { failed: Gap[]; originals: string | undefined }
}

export interface Workplace {
  log: Log
  place: SessionPlace
  root: string
  store: Store
  /** In a session that is open, hears of writes before they are made, and throws to stop them. */
  beforeWriting?(files: readonly FileChange[]): void
}

/** False for a session in which nothing has happened yet. */
export function hasLog({ log, place }: Workplace): boolean {
  if (existsSync(place.log)) return true
  if (log.conversation.messages.length === 0) return false
  throw new UserError('This session keeps no log, so there is nothing to go back to or review.')
}

const DOUBTS = {
  background: 'it changed while a background job ran',
  shared: 'it changed while another session worked in this folder',
  crash: 'it changed after Latigo was cut off',
}

/** Why changes are not reversed unless the user insists. */
export function doubtAbout({ uncertain, files }: Changes, store: Store): string | undefined {
  if (uncertain) return DOUBTS[uncertain]
  // After `gzip big.csv`, deleting what is new would leave nothing.
  const creates = files.some(({ before, after }) => !before && after?.type === 'file')
  const lost = creates && files.find(({ before, after }) => before?.type === 'file' && !after && !store.load(before))
  return lost
    ? `the same call deleted ${lost.path}, which has no checkpoint, and what it made may be all that is left`
    : undefined
}

const distinct = (gaps: Gap[]) => [...new Map(gaps.map((gap) => [gap.path, gap])).values()]
const pathsOf = (list: readonly { path: string }[]) => list.map(({ path }) => path)

function outermost(files: readonly FileChange[]): FileChange[] {
  const paths = new Set(pathsOf(files))
  return files.filter(({ path }) => !paths.has(dirname(path)))
}

/** `record` logs what is about to be done, and `tell` words the result for the model. */
function previewOf(
  { log, place, root, store, beforeWriting }: Workplace,
  changes: readonly FileChange[],
  record: (files: FileChange[]) => Stamp,
  tell: (outcome: Outcome) => Notice,
): Omit<Preview, 'doubtful' | 'gaps'> {
  const plan = planReversal(changes, root, store)
  function apply(): ReturnType<Preview['apply']> {
    if (!isDeepStrictEqual(planReversal(changes, root, store), plan))
      throw new UserError('Files have changed since the preview, so nothing was done. Run the command again.')
    beforeWriting?.(plan.files)
    const { id } = record(plan.files)
    log.sync()
    const failed = applyChanges(plan.files, root, store)
    const kept = new Set(pathsOf([...plan.left, ...failed]))
    log.append(tell({ touched: pathsOf(plan.files).filter((path) => !kept.has(path)), kept: [...kept] }))
    const originals = join(place.folder, 'originals', id.slice(0, 8))
    return { failed, originals: setAside(plan.left, originals, store) ? originals : undefined }
  }
  return { ...plan, load: store.load, apply }
}

function promptFor(
  { prompts, lastToChange }: Timeline,
  { to, only }: UndoChoice,
  counts: (changes: Changes) => boolean,
) {
  const prompt: (Partial<Prompt> & Pick<Prompt, 'id' | 'text'>) | undefined =
    to !== undefined
      ? prompts[to - 1]
      : only === 'files'
        ? (lastToChange(counts) ?? lastToChange(() => true))
        : prompts.findLast(({ startsTurn }) => startsTurn)
  if (prompt) return prompt
  if (to === undefined)
    throw new UserError(
      'There is nothing to undo in this session. To pick another, see latigo sessions list, and add --session.',
    )
  throw new UserError(`There is no prompt ${to}: the session has ${prompts.length}. To see them: latigo undo --list`)
}

export function previewUndo(workplace: Workplace, choice: UndoChoice): Preview {
  const timeline = readTimeline(workplace.place)
  const counts = (changes: Changes) => !!choice.uncertain || !doubtAbout(changes, workplace.store)
  const prompt = promptFor(timeline, choice, counts)
  const standing = timeline.changesSince(prompt.id)
  const offered = choice.only === 'conversation' ? [] : standing
  const chosen = offered.filter(counts)
  const untouched = pathsOf(standing.filter((each) => !chosen.includes(each)).flatMap(({ files }) => files))
  const rewinds = choice.only !== 'files'

  // In an order that leaves a redo something to reverse, wherever it is cut short.
  function record(files: FileChange[]): Stamp {
    const undo = workplace.log.append({ kind: 'undo', reverses: chosen.map(({ id }) => id), files })
    if (rewinds) workplace.log.rewind(prompt.ahead)
    return undo
  }
  const tell = ({ touched, kept }: Outcome) =>
    undoNotice(prompt.text, rewinds, { touched, kept: [...new Set([...kept, ...untouched])] })
  const changes = withReverts(chosen, readRecord(workplace.place))
  const doubtful = offered.flatMap((each) => {
    const reason = !choice.uncertain && doubtAbout(each, workplace.store)
    return reason ? outermost(each.files).map(({ path }) => ({ path, reason })) : []
  })
  return {
    ...previewOf(workplace, changes, record, tell),
    prompt: prompt.text,
    conversation: rewinds ? { drops: timeline.prompts.length + 1 - (prompt.number ?? 0) } : undefined,
    doubtful: distinct(doubtful),
    gaps: distinct(offered.flatMap(({ gaps }) => gaps ?? [])),
  }
}

export function previewRedo(workplace: Workplace): Preview {
  const { undo, hasRewound } = readTimeline(workplace.place).lastUndo ?? {}
  if (!undo) throw new UserError('There is nothing to redo in this session.')
  const record = (files: FileChange[]): Stamp => {
    if (hasRewound) workplace.log.rewind(undo)
    return workplace.log.append({ kind: 'redo', undo: undo.id, files })
  }
  const conversation = hasRewound ? 'returns' : undefined
  return { ...previewOf(workplace, undo.files, record, redoNotice), conversation, doubtful: [], gaps: [] }
}

/** A prompt, with the paths that were changed between it and the next. */
export interface RewindPoint {
  number: number
  text: string
  paths: string[]
}

function pointsIn(place: SessionPlace): RewindPoint[] {
  const { prompts, changesSince } = readTimeline(place)
  return prompts.map(({ id, number, text }) => {
    const next = prompts[number]
    const later = new Set(next ? changesSince(next.id) : [])
    const files = changesSince(id).flatMap((changes) => (later.has(changes) ? [] : changes.files))
    const paths = pathsOf(files.filter(({ before, after }) => (after ?? before)?.type !== 'folder'))
    return { number, text, paths: [...new Set(paths)] }
  })
}

export const listPrompts = ({ env, cwd }: { env: Env; cwd: string }, key: string | undefined): RewindPoint[] =>
  pointsIn(requireSession(env, cwd, key))

export const rewindPoints = (workplace: Workplace): RewindPoint[] =>
  hasLog(workplace) ? pointsIn(workplace.place) : []
