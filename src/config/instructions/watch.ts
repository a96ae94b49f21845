/** Keeps what was read from a place until something that it depends on changes. */
import { lstatSync, type Stats, statSync } from 'node:fs'
import { codeOf } from '../../core/errors'
import { watched } from '../watch'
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

/** While nothing changes, a call costs one `stat` for each path that was looked at. */
export function watchPlace(place: Place, reader: Omit<Reader, 'stat'>): () => Bundle[] {
  const bundles = watched((stat) => bundlesIn({ ...reader, stat }, place), look)
  return () => bundles('files')
}
