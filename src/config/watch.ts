/** Keeps what was read from the disk until something that it depends on changes. */
import { type Stats, statSync } from 'node:fs'
import { dirname } from 'node:path'
import { fileStamp } from '../host/paths'

/** Follows links. Every look at the disk goes through one, so that it is known what to watch. */
export type Look = (path: string) => Stats | undefined

export const look: Look = (path) => {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

const stampOf = (stats: Stats | undefined) => stats && fileStamp(stats)

export const stampAt = (path: string): string | undefined => stampOf(look(path))

/** Notes what to watch in `seen`. Most paths are missing, and one missing folder stands for all that would be in it. */
function noting(seen: Map<string, Stats | undefined>, lookAt: Look): Look {
  const known = new Map<string, Stats | undefined>()
  const recall: Look = (path) => (known.has(path) ? known : known.set(path, lookAt(path))).get(path)
  return function note(path) {
    const parent = dirname(path)
    if (parent !== path && !recall(parent)) return note(parent)
    return seen.set(path, recall(path)).get(path)
  }
}

/**
 * Keeps what `scan` found until something that it looked at changes. The `folders` check notices what comes and goes, for
 * a few `stat` calls. The `files` check also notices edits, for one more call a file.
 */
export function watched<Found>(scan: (look: Look) => Found, lookAt = look): (check: 'folders' | 'files') => Found {
  let last: { found: Found; stamps: { path: string; stamp: string | undefined; isFile: boolean }[] } | undefined
  return (check) => {
    if (
      last?.stamps.every(
        ({ path, stamp, isFile }) => (isFile && check === 'folders') || stampOf(lookAt(path)) === stamp,
      )
    )
      return last.found
    const seen = new Map<string, Stats | undefined>()
    const found = scan(noting(seen, lookAt))
    last = {
      found,
      stamps: [...seen].map(([path, stats]) => ({ path, stamp: stampOf(stats), isFile: !!stats?.isFile() })),
    }
    return found
  }
}
