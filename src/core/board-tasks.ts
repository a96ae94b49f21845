/** Pure helpers for whoever makes tasks or tells of them. */
import type { BoardTask } from './board'
import { UserError } from './errors'

/** The board would refuse it again. */
export class OverLimit extends UserError {}

export const SPLIT_TOOL = 'BoardSplit'

export const newTaskId = (): string => crypto.randomUUID().slice(0, 8)

export const isOver = ({ state }: BoardTask): boolean => ['done', 'failed', 'cancelled'].includes(state)

/** What a reader must know before trusting its result. */
export const marksOf = ({ check, work }: BoardTask): string[] => [
  ...(check ? [] : ['unchecked']),
  ...(work?.changedTests.length ? ['changed tests'] : []),
]

/** By the commit, on a shared board, since the remote's name differs from clone to clone. */
export const mergeCommand = ({ branch, commit }: { branch: string; commit: string }, isShared: boolean): string =>
  isShared ? `git fetch --all && git merge ${commit}` : `git merge ${branch}`

/** Undefined if it has no budget. What it gave its subtasks counts as spent, since they may have passed it on. */
export function budgetLeft(
  { id, budgetUsd, costUsd }: BoardTask,
  dependencies: readonly BoardTask[],
): number | undefined {
  if (budgetUsd === null) return undefined
  const shares = dependencies
    .filter(({ parent }) => parent === id)
    .map((each) => Math.max(each.budgetUsd ?? 0, each.costUsd))
  return shares.reduce((left, share) => left - share, budgetUsd - costUsd)
}
