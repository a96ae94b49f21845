/** Where a session's files are, and the little that is kept beside its log. */
import { join } from 'node:path'
import { readJsonFile, writeJsonFile } from './json-file'

export interface SessionPlace {
  id: string
  log: string
  /** Holds the session's blobs, its `Meta` and the output of its commands. */
  folder: string
}

/** What can change about a session, and is needed without reading its log. */
export interface Meta {
  name?: string | undefined
  /** The folder that it belongs to, if it was forked or adopted. It wins over the header's. */
  cwd?: string | undefined
  forkedFrom?: string | undefined
  /** When it was forked from another folder's session, whose changes to files it cannot undo. */
  movedAt?: string | undefined
  /** `visitors`, if people other than the owner write to it and read it. A copy of it has none. */
  audience?: string | undefined
  /** `worker`, if it is an attempt at a task of the work board. A copy of it has none. */
  runBy?: string | undefined
}

const META_VERSION = 1

export const placeOf = (project: string, id: string): SessionPlace => ({
  id,
  log: join(project, `${id}.jsonl`),
  folder: join(project, id),
})

export const blobFolder = ({ folder }: SessionPlace): string => join(folder, 'blobs')

const metaFile = ({ folder }: SessionPlace) => join(folder, 'meta.json')

/** A damaged one counts as empty: a lost name must not cost the session. */
export const readMeta = (place: SessionPlace): Meta =>
  Object.fromEntries(Object.entries(readJsonFile(metaFile(place))).filter(([, value]) => typeof value === 'string'))

export const isVisitors = (place: SessionPlace): boolean => readMeta(place).audience === 'visitors'

/** For the holder of the session's lock. */
export const updateMeta = (place: SessionPlace, change: Meta): void =>
  writeJsonFile(metaFile(place), { version: META_VERSION, ...readMeta(place), ...change })
