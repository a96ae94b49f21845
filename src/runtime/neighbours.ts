/** Tells apart the changes of sessions that one process runs in the same folder. A comparison of the disk cannot. */
import { resolve } from 'node:path'
import { type FileChange, isSame } from '../core/change'
import { isWithin } from '../core/text'

interface Call {
  /** The session's recorder. */
  owner: object
  cwd: string
  folders: readonly string[]
  /** It may write anywhere in its folders. */
  isOpen: boolean
}

interface Running extends Call {
  /** What others' edits have done since it began, by absolute path. */
  edits: Map<string, FileChange>
  hasMetCommand: boolean
}

/** One call, while it runs. */
export interface Presence {
  /** Ends it. Of the changes that were found, gives those that may be its own, and whether they may be another's. */
  sort(found: readonly FileChange[]): { files: FileChange[]; isUncertain: boolean }
  leave(): void
}

export type Neighbours = (call: Call) => Presence

export function createNeighbours(): Neighbours {
  const running = new Set<Running>()
  const overlaps = (a: Call, b: Call) => a.folders.some((folder) => isWithin(b.folders, folder))
  const beside = (own: Call) =>
    [...running].filter((other) => other.owner !== own.owner && (overlaps(own, other) || overlaps(other, own)))

  return (call) => {
    const own: Running = { ...call, edits: new Map(), hasMetCommand: false }
    for (const other of beside(own)) {
      own.hasMetCommand ||= other.isOpen
      other.hasMetCommand ||= own.isOpen
    }
    running.add(own)
    const leave = () => void running.delete(own)
    const pathOf = ({ path }: FileChange) => resolve(own.cwd, path)
    return {
      leave,
      sort(found) {
        leave()
        if (!own.isOpen) {
          for (const { edits } of beside(own)) for (const change of found) edits.set(pathOf(change), change)
          return { files: [...found], isUncertain: false }
        }
        const editOf = (change: FileChange) => own.edits.get(pathOf(change))
        const files = found.filter((change) => !editOf(change) || !isSame(editOf(change)?.after, change.after))
        return { files, isUncertain: own.hasMetCommand || beside(own).length > 0 || files.some(editOf) }
      },
    }
  }
}
