/** What a parent's log keeps of its child's: the cost, the changes and the checks. Budgets, undo and receipts need no more. */
import { resolve } from 'node:path'
import type { Changes } from '../../core/change'
import type { ExtraUsage, Fact } from '../../core/entry'
import type { ChildRecord } from '../../session/children'
import { checkedBy } from '../../session/receipt'

type Child = Pick<ChildRecord, 'id' | 'purpose' | 'worktree'>

export function chargeFor({ id, purpose }: Child, fact: Fact): ExtraUsage | undefined {
  if (fact.kind !== 'assistant' && fact.kind !== 'usage') return undefined
  const { model, usage, cost, searches } = fact
  return { kind: 'usage', purpose: purpose ?? 'agent', agent: id, model, usage, cost, ...(searches && { searches }) }
}

/** `folder` is the child's, if that is not its parent's. */
export function deedOf({ id, worktree: own }: Child, fact: Fact, folder?: string): Fact | undefined {
  if (fact.kind === 'changes') {
    const moved = <Item extends { path: string }>(item: Item) =>
      folder ? { ...item, path: resolve(folder, item.path) } : item
    const { callId, files, gaps, uncertain } = fact
    return {
      kind: 'changes',
      files: files.map(moved),
      ...(callId && { callId: `${id}:${callId}` }),
      ...(gaps && { gaps: gaps.map(moved) }),
      ...(uncertain && { uncertain }),
    } satisfies Changes
  }
  const checked = checkedBy(fact)
  if (!checked || !('callId' in fact)) return undefined
  const worktree = (fact.kind === 'child_checks' && fact.worktree) || own?.path
  return { kind: 'child_checks', callId: `${id}:${fact.callId}`, checked, ...(worktree && { worktree }) }
}
