/** Turns a Claude Code transcript, which is only ever read, into a session with the same id. */
import { closeSync, openSync, readSync, type Stats } from 'node:fs'
import { basename, isAbsolute } from 'node:path'
import type { Env } from '../../core/env'
import { codeOf, messageOf, UserError } from '../../core/errors'
import { isUuid } from '../../core/text'
import { projectFolder } from '../../host/app'
import { statPath } from '../../host/paths'
import { openBlobs } from '../blobs'
import { projectFolders, sessionsIn } from '../catalog'
import { blobFolder, placeOf, type SessionPlace } from '../place'
import { transcriptFacts } from './facts'
import { parseRecord } from './record'
import type { Pricing } from './reply'
import { importedLeaf, storeSession } from './store'
import { type Link, type Survey, surveyTranscript } from './survey'

export interface Imported {
  /** `grown`: it was imported before, and has had messages since. Only `imported` changed anything. */
  status: 'imported' | 'unchanged' | 'grown'
  place: SessionPlace
  cwd: string
  name: string | undefined
  brokenLines: number
}

/** Claude Code leaves such a file when it is opened and closed. */
export class NoConversation extends UserError {}

function whyNoLeaf(path: string, { size }: Stats, survey: Survey): UserError {
  if (size === 0) return new NoConversation(`${path} is empty.`, 'session')
  if (survey.sidechainRecords > 0)
    return new UserError(`${path} is a subagent's transcript. Import the session that started it.`, 'session')
  if (survey.records > 0) return new NoConversation(`${path} holds no conversation.`, 'session')
  return new UserError(
    `${path} is not a Claude Code transcript, which is UTF-8 text with one JSON record of a session on each line.`,
    'session',
  )
}

function earlierImport(place: SessionPlace, leaf: Link, path: string): Imported['status'] {
  const earlier = importedLeaf(place)
  if (!earlier) throw new UserError(`${path} has the id ${place.id}, which a Latigo session already has.`, 'session')
  return earlier === leaf.uuid ? 'unchanged' : 'grown'
}

function recordAt(fd: number, { uuid, start, end }: Link, path: string) {
  const bytes = Buffer.allocUnsafe(end - start)
  const record = parseRecord(bytes.toString('utf8', 0, readSync(fd, bytes, 0, bytes.length, start)))
  if (record?.uuid !== uuid) throw new UserError(`${path} was rewritten during the import. Try again.`, 'session')
  return record
}

async function convert(path: string, here: { env: Env; cwd: string }, price: Pricing): Promise<Imported> {
  const stats = statPath(path)
  if (!stats?.isFile()) throw new UserError(`${path} ${stats ? 'is not a file' : 'does not exist'}.`, 'session')
  const survey = surveyTranscript(path)
  const { leaf, name, brokenLines } = survey
  if (!leaf) throw whyNoLeaf(path, stats, survey)
  const id = [basename(path, '.jsonl'), survey.sessionId ?? ''].map((each) => each.toLowerCase()).find(isUuid)
  if (!id) throw new UserError(`${path} names no session id, in its records or as its file name.`, 'session')
  const cwd = survey.cwd && isAbsolute(survey.cwd) ? survey.cwd : here.cwd

  const [stored] = sessionsIn(projectFolders(here.env), id)
  if (stored) return { status: earlierImport(stored, leaf, path), place: stored, cwd, name, brokenLines }

  const place = placeOf(projectFolder(here.env, cwd), id)
  const created = survey.links.values().find((link) => link.time)?.time ?? stats.mtime.toISOString()
  const fd = openSync(path, 'r')
  try {
    const read = (link: Link) => recordAt(fd, link, path)
    const facts = transcriptFacts(survey, { read, blobs: openBlobs(blobFolder(place)), price })
    const isNew = await storeSession(place, { cwd, name, created, updated: stats.mtime, leaf: leaf.uuid }, facts)
    return { status: isNew ? 'imported' : 'unchanged', place, cwd, name, brokenLines }
  } finally {
    closeSync(fd)
  }
}

export const importTranscript: typeof convert = (path, here, price) =>
  convert(path, here, price).catch((error) => {
    throw codeOf(error) ? new UserError(`Cannot import ${path}: ${messageOf(error)}`, 'session') : error
  })
