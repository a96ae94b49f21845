/** Gives a child a worktree of its own. */
import type { Worktree } from '../../core/agent'
import type { Notice } from '../../core/entry'
import { UserError } from '../../core/errors'
import type { ChildRecord } from '../../session/children'
import type { Host } from '../extensions/ports'
import type { Gate } from '../gate'

export interface Isolation {
  worktree: Worktree
  /** The parent's folder, as it lies in the worktree. */
  cwd: string
  /** The parent's gate, moved there. */
  gate: Gate
  notices: Notice[]
  /** Removes it if it is untouched. Resolves to whether it is kept, and never rejects. */
  leave(): Promise<boolean>
}

/** A resumed child returns to the worktree in its record. */
export async function isolate(_parent: Host, _record: ChildRecord): Promise<Isolation> {
  throw new UserError('Latigo cannot make worktrees yet.')
}
