/** Gives a child a worktree of its own. */
import { removeIfUntouched, type Stay } from '../../agents/worktrees'
import childWords from '../../agents/worktrees/child.md' with { type: 'text' }
import type { Worktree } from '../../core/agent'
import type { Notice } from '../../core/entry'
import { messageOf } from '../../core/errors'
import type { ChildRecord } from '../../session/children'
import type { Host } from '../extensions/ports'
import type { Gate } from '../gate'
import { movedGate } from '../gate/move'
import { enter, stayNotice } from '../worktrees/enter'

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

/** Returns what the parent should know of a worktree that is kept. */
async function handOver(stay: Stay, { id, description }: ChildRecord): Promise<string | undefined> {
  const reason = await removeIfUntouched(stay)
  if (!reason) return undefined
  try {
    if (!(await stay.commit(`${description || 'Work in a worktree'}\n\nLeft uncommitted by the agent ${id}.`)))
      return `It is kept, as ${reason}.`
    return `What it left uncommitted has been committed there. The worktree holds ${await stay.work()}.`
  } catch (error) {
    return `The branch may lack some of it, since nothing could be committed: ${messageOf(error)}`
  }
}

/** A resumed child returns to its worktree, which is named after it. */
export async function isolate(parent: Host, record: ChildRecord): Promise<Isolation> {
  const stay = await enter(parent, `agent-${record.id}`)
  const worktree: Worktree = { ...stay.worktree }
  const gate = movedGate(parent.gate, () => worktree)
  return {
    worktree,
    cwd: gate.folder(),
    gate,
    notices: [stayNotice(stay, ...(worktree.branch ? [childWords.trim()] : []))],
    async leave() {
      worktree.note = await handOver(stay, record)
      stay.end()
      return worktree.note !== undefined
    },
  }
}
