/** Writes an imported session whole or not at all: it exists once its log has its name, which comes last. */
import * as fs from 'node:fs'
import { join } from 'node:path'
import { headerLine } from '../format'
import { readJsonFile, writeJsonFile } from '../json-file'
import { type SessionPlace, updateMeta } from '../place'
import { lockSession } from '../writer'
import type { TimedFact } from './facts'
import { stringOf } from './record'

interface Origin {
  cwd: string
  name: string | undefined
  created: string
  /** The log takes this time, so that an import does not become the folder's latest session. */
  updated: Date
  /** The transcript's last message. */
  leaf: string
}

const originFile = ({ folder }: SessionPlace) => join(folder, 'imported.json')

/** The last message that the transcript had when it became this session, if one did. */
export const importedLeaf = (place: SessionPlace): string | undefined => stringOf(readJsonFile(originFile(place)).leaf)

async function writeLog(fd: number, { cwd, created }: Origin, facts: AsyncIterable<TimedFact>): Promise<void> {
  fs.ftruncateSync(fd) // An import that was killed leaves its draft.
  fs.appendFileSync(fd, `${JSON.stringify({ ...JSON.parse(headerLine(cwd)), created })}\n`)
  let parent: string | null = null
  let latest = created
  for await (const { time, ...fact } of facts) {
    const id = crypto.randomUUID()
    latest = time ?? latest
    fs.appendFileSync(fd, `${JSON.stringify({ id, parent, time: latest, ...fact })}\n`)
    parent = id
  }
  fs.fdatasyncSync(fd)
}

/** False if another process got there first. */
export async function storeSession(
  place: SessionPlace,
  origin: Origin,
  facts: AsyncIterable<TimedFact>,
): Promise<boolean> {
  fs.mkdirSync(place.folder, { recursive: true, mode: 0o700 })
  const draft = join(place.folder, 'draft')
  const { fd, close } = lockSession({ ...place, log: draft })
  try {
    if (fs.existsSync(place.log)) {
      fs.rmSync(draft, { force: true })
      return false
    }
    await writeLog(fd, origin, facts)
    if (origin.name) updateMeta(place, { name: origin.name })
    writeJsonFile(originFile(place), { version: 1, leaf: origin.leaf })
    fs.futimesSync(fd, origin.updated, origin.updated)
    fs.renameSync(draft, place.log)
    return true
  } catch (error) {
    if (!fs.existsSync(place.log)) fs.rmSync(place.folder, { recursive: true, force: true })
    throw error
  } finally {
    close()
  }
}
