/** What the user has done in reviews, kept beside the log. The model is told of it through the log alone. */
import { join } from 'node:path'
import type { Changes, FileChange } from '../../core/change'
import { isObject, itemsOf } from '../../core/content'
import type { Stamp } from '../../core/entry'
import { refuseVersion } from '../../core/errors'
import { readJsonFile, writeJsonFile } from '../json-file'
import type { SessionPlace } from '../place'

interface Revert {
  /** The first and last of the `changes` entries that it took a piece out of. */
  first: string
  last: string
  change: FileChange
}

export interface ReviewRecord {
  /** The keys of pieces that were kept or commented on. */
  reviewed: string[]
  /** Worded for the model, and not yet sent. */
  comments: string[]
  reverts: Revert[]
}

const VERSION = 1

const recordFile = ({ folder }: SessionPlace) => join(folder, 'review.json')
const stringsOf = (value: unknown) => itemsOf(value).filter((each) => typeof each === 'string')
const isRevert = (each: unknown): each is Revert =>
  isObject(each) && isObject(each.change) && typeof each.change.path === 'string'

/** A damaged one counts as empty, which only shows pieces again. */
export function readRecord(place: SessionPlace): ReviewRecord {
  const file = recordFile(place)
  const { version = VERSION, reviewed, comments, reverts } = readJsonFile(file)
  refuseVersion(file, version, VERSION)
  return { reviewed: stringsOf(reviewed), comments: stringsOf(comments), reverts: itemsOf(reverts).filter(isRevert) }
}

/** For the holder of the session's lock. */
export const saveRecord = (place: SessionPlace, record: ReviewRecord): void =>
  writeJsonFile(recordFile(place), { version: VERSION, ...record })

/**
 * The entries' changes in order, each followed by the reverts that came next. Those join up exactly, where a merge can
 * go wrong among repeated lines. A revert that also took from other entries is left to count as the user's own edit.
 */
export function withReverts(entries: readonly (Changes & Stamp)[], { reverts }: ReviewRecord): FileChange[] {
  const ids = new Set(entries.map(({ id }) => id))
  const following = Map.groupBy(
    reverts.filter(({ first }) => ids.has(first)),
    ({ last }) => last,
  )
  return entries.flatMap(({ id, files }) => [...files, ...(following.get(id) ?? []).map(({ change }) => change)])
}
