/** Keeps what was read from a place until something that it depends on changes. */
import { lstatSync, type Stats, statSync } from 'node:fs'
import { codeOf } from '../../core/errors'
import { fileStamp } from '../../host/paths'
import type { Reader } from './load'
import { type Bundle, bundlesIn, type Place } from './places'

function look(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false })
  } catch (error) {
    if (codeOf(error) !== 'ELOOP') return undefined
  }
  // A loop of links counts as being there, so that reading it says what is wrong.
  try {
    return lstatSync(path)
  } catch {
    return undefined
  }
}

const stampOf = (stats: Stats | undefined) => stats && fileStamp(stats)

/** While nothing changes, a call costs one `stat` for each path that was looked at. */
export function watchPlace(place: Place, reader: Omit<Reader, 'stat'>): () => Bundle[] {
  let stamps: [path: string, stamp: string | undefined][] = []
  let bundles: Bundle[] | undefined
  return () => {
    if (bundles && stamps.every(([path, stamp]) => stampOf(look(path)) === stamp)) return bundles
    const seen = new Map<string, Stats | undefined>()
    const stat = (path: string) => (seen.has(path) ? seen : seen.set(path, look(path))).get(path)
    bundles = bundlesIn({ ...reader, stat }, place)
    stamps = [...seen].map(([path, stats]) => [path, stampOf(stats)])
    return bundles
  }
}
