/** What became of files, in enough detail to reverse it. */
import type { JsonObject } from './content'

/** What a path held at one moment. `mode` is the permission bits. */
export type FileState =
  | {
      type: 'file'
      mode: number
      size: number
      /** Where the checkpoint store has the bytes. A file that it did not take has `uncovered` instead. */
      content?: string
      /** Why not, as in "it is larger than 5 MB". */
      uncovered?: string
    }
  | { type: 'link'; target: string }
  | { type: 'folder'; mode: number }

/** A file without a copy equals nothing, since it may have changed in any way. */
export function isSame(a: FileState | undefined, b: FileState | undefined): boolean {
  if (a?.type === 'file' && b?.type === 'file') return !!a.content && a.content === b.content && a.mode === b.mode
  if (a?.type === 'folder' && b?.type === 'folder') return a.mode === b.mode
  if (a?.type === 'link' && b?.type === 'link') return a.target === b.target
  return a === b
}

/** A missing side means that nothing was there. A rename is a deletion and a creation. */
export interface FileChange {
  /** Relative to the session's folder, or absolute if it lies outside. No folder on the way is a link. */
  path: string
  before?: FileState | undefined
  after?: FileState | undefined
  /** The file is older than the call, and came from a place with no checkpoint. This may be its only copy. */
  isMovedIn?: true
}

/** A place that a step may have changed, and that no checkpoint reaches. */
export interface Gap {
  path: string
  /** As in "it is a dependency folder". */
  reason: string
}

/** The difference between a checkpoint and the disk. */
export interface Changes {
  kind: 'changes'
  /** The call that made them, behind `ID:` if it was a child's. Without one, they came between calls. */
  callId?: string
  files: FileChange[]
  gaps?: Gap[]
  /** Why these may be the user's own: a job or another session was at work, or Latigo died during the call. */
  uncertain?: 'background' | 'shared' | 'crash'
}

/** Names the state ahead of a call, so that another process can find what the call changed. Only the store reads it. */
export type Checkpoint = JsonObject
