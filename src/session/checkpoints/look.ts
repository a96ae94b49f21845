/** Decides what one path of a tree now is. */
import type { GitIndex } from '../../host/git-index'
import { isKind, type StatOf } from '../../host/stat'
import { gitPlace, marksOf, oddlyNamed, whyLeftOut } from './left-out'
import { type Copier, isAsSeen, type Sighting, sight, unreadable } from './sighting'

export interface Looker extends Copier {
  indexOf(root: string): GitIndex | undefined
}

function opaque(closed: Sighting['closed'], last: Sighting | undefined): Sighting | undefined {
  if (!closed) return undefined
  if (last?.closed?.marks === closed.marks && last.closed.reason === closed.reason) return last
  return { state: { type: 'folder', mode: 0 }, inode: 0, modified: 0, changed: 0, closed }
}

/** Returns `last` itself if nothing has happened there. A root is entered whatever its name. */
export function look(
  path: string,
  last: Sighting | undefined,
  looker: Looker,
  isRoot: boolean,
  stat: StatOf,
): Sighting | undefined {
  try {
    const stats = stat(path)
    if (!stats) return opaque(oddlyNamed(path), last)
    if (last && !last.closed && !last.isRacy && isAsSeen(last, stats)) return last
    if (path.endsWith('/.git')) return opaque(gitPlace(path), last)
    if (!isKind(stats, 'S_IFDIR')) return sight(path, stats, looker, last)

    const seen = sight(path, stats, looker, last)
    // A folder stays in or out, or its files would seem to come and go. Only a new mode can make it readable.
    const isSettled =
      last?.state.type === 'folder' && last.inode !== 0 && (!last.closed || last.state.mode === (stats.mode & 0o7777))
    const decide = () => (isRoot ? undefined : whyLeftOut(path, looker.indexOf))
    const reason = isSettled ? last.closed?.reason : decide()
    if (!reason) return seen
    const marks = marksOf(path, seen.changed)
    return last?.closed?.marks === marks ? last : { ...seen, closed: { reason, marks } }
  } catch (error) {
    return opaque({ reason: unreadable(error), marks: '' }, last)
  }
}
