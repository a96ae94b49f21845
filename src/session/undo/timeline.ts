/** What a log offers to undo and redo. Prompts follow the live branch; files follow the order of the log, as the disk did. */
import type { Changes } from '../../core/change'
import { textOf } from '../../core/content'
import type { Entry, Stamp, Undo } from '../../core/entry'
import { readMeta, type SessionPlace } from '../place'
import { entriesBackward, liveBranch } from '../read'

export interface Prompt {
  id: string
  text: string
  /** Along the live branch, from 1. */
  number: number
  /** Not a message that joined a running turn. */
  startsTurn: boolean
  /** The entry ahead of it, to which a rewind goes. */
  ahead: Pick<Stamp, 'id' | 'time'> | undefined
}

type Logged = Changes & Stamp

export interface Timeline {
  prompts: Prompt[]
  /** What has changed files and stands unreversed, from the entry with this id on. */
  changesSince(id: string): Logged[]
  /** The first prompt, on any branch, of the latest turn that has such changes. */
  lastToChange(counts: (changes: Changes) => boolean): Pick<Prompt, 'id' | 'text'> | undefined
  /** The latest undo that stands. `hasRewound` if it took the conversation back, and that has not gone on since. */
  lastUndo: { undo: Undo & Stamp; hasRewound: boolean } | undefined
}

const KEPT = ['user', 'changes', 'undo', 'redo', 'rewind'] as const

type Kept = Extract<Entry, { kind: (typeof KEPT)[number] }>
type Outline = Kept | (Stamp & { kind: Exclude<Entry['kind'], Kept['kind']> })

/** A log may not fit in memory, so entries of the other kinds lose their content. */
function outline(entry: Entry): Outline {
  const { kind, id, parent, time } = entry
  return (KEPT.some((each) => each === kind) ? entry : { kind, id, parent, time }) as Outline
}

/** A fork into another folder has none of the changes that it inherits. */
function fromElsewhere(entry: Outline): Outline[] {
  const gaps = [{ path: '.', reason: 'this turn changed another folder, from which the session was forked' }]
  return entry.kind === 'undo' ? [] : [entry.kind === 'changes' ? { ...entry, files: [], gaps } : entry]
}

function promptsOf(entries: readonly Outline[]): Prompt[] {
  const prompts: Prompt[] = []
  let startsTurn = true
  for (const [index, entry] of entries.entries()) {
    if (entry.kind === 'turn_end' || entry.kind === 'rewind') startsTurn = true
    if (entry.kind !== 'user') continue
    const text = textOf(entry.content)
    prompts.push({ id: entry.id, text, number: prompts.length + 1, startsTurn, ahead: entries[index - 1] })
    startsTurn = false
  }
  return prompts
}

export function readTimeline(place: SessionPlace): Timeline {
  const newestFirst = entriesBackward(place.log).map(outline).toArray()
  const { movedAt = '' } = readMeta(place)
  const entries = newestFirst.toReversed().flatMap((entry) => (entry.time < movedAt ? fromElsewhere(entry) : entry))
  const from = (id: string) => entries.slice(entries.findIndex((entry) => entry.id === id))

  const redone = new Set(entries.flatMap((entry) => (entry.kind === 'redo' ? [entry.undo] : [])))
  const undos = entries.filter((entry) => entry.kind === 'undo').filter(({ id }) => !redone.has(id))
  const reversed = new Set(undos.flatMap(({ reverses }) => reverses))
  const stands = (entry: Outline): entry is Logged => entry.kind === 'changes' && !reversed.has(entry.id)

  const undo = undos.at(-1)
  const hasGoneOn = !!undo && from(undo.id).some(({ kind }) => kind === 'user')
  const hasRewound = !hasGoneOn && entries.some((entry) => entry.kind === 'rewind' && entry.left === undo?.id)

  return {
    prompts: promptsOf([...liveBranch(newestFirst)].reverse()),
    changesSince: (id) => from(id).filter(stands),
    lastToChange(counts) {
      const last = entries.findLastIndex((entry) => stands(entry) && entry.files.length > 0 && counts(entry))
      return promptsOf(entries.slice(0, last + 1)).findLast(({ startsTurn }) => startsTurn)
    },
    lastUndo: undo && { undo, hasRewound },
  }
}
