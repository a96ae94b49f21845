import { existsSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { UserError } from '../core/errors'
import { namesIn } from '../host/paths'

export type SessionChoice = 'new' | 'latest' | { id: string }

export interface SessionPlace {
  id: string
  log: string
  /** Holds the session's blobs and the output of its commands. */
  folder: string
}

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/

const placeOf = (project: string, id: string): SessionPlace => ({
  id,
  log: join(project, `${id}.jsonl`),
  folder: join(project, id),
})

function latestId(project: string): string | undefined {
  return namesIn(project)
    .filter((name) => name.endsWith('.jsonl') && UUID.test(name.slice(0, -6)))
    .map((name) => ({ id: name.slice(0, -6), time: statSync(join(project, name)).mtimeMs }))
    .sort((a, b) => b.time - a.time)[0]?.id
}

export function findSession(project: string, choice: SessionChoice): SessionPlace {
  if (typeof choice === 'string')
    return placeOf(project, (choice === 'latest' && latestId(project)) || crypto.randomUUID())
  const place = placeOf(project, choice.id.toLowerCase())
  if (UUID.test(place.id) && existsSync(place.log)) return place
  throw new UserError(
    `No session with the id "${choice.id}" was found for this folder. Run Latigo from the folder where the session began, or use --continue for this folder's latest.`,
    'session',
  )
}
