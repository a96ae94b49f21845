/** Makes subtasks, within bounds that keep one task from filling the board or outspending its budget. */
import type { Board, BoardTask, Claim, NewTask } from '../../core/board'
import { budgetLeft, newTaskId } from '../../core/board-tasks'

/** For one task, over all its attempts. */
export const MOST_SUBTASKS = 10
const MOST_DEPTH = 2

interface Subtask {
  prompt: string
  after?: number[] | undefined
}

async function depthOf(board: Board, { parent }: BoardTask): Promise<number> {
  const above = parent && (await board.get(parent))
  return above ? 1 + (await depthOf(board, above)) : 0
}

/** They have no check, since the harness would run one without asking the gate. */
export async function split(board: Board, claim: Claim, subtasks: readonly Subtask[]): Promise<NewTask[]> {
  // Its cost and its dependencies have grown since it was claimed.
  const task = (await board.get(claim.task.id)) ?? claim.task
  if ((await depthOf(board, task)) >= MOST_DEPTH)
    throw new Error(`Subtasks may be nested ${MOST_DEPTH} deep, so do this one yourself.`)
  const dependencies = (await Promise.all(task.after.map((id) => board.get(id)))).filter((each) => !!each)
  const made = dependencies.filter(({ parent }) => parent === task.id).length
  if (made + subtasks.length > MOST_SUBTASKS)
    throw new Error(`A task may have ${MOST_SUBTASKS} subtasks in all, and this one has ${made} already.`)
  const left = budgetLeft(task, dependencies)
  if (left !== undefined && left <= 0) throw new Error('Nothing is left of the budget for subtasks to share.')

  const planned = subtasks.map((each) => ({ ...each, id: newTaskId() }))
  function idAt(position: number): string {
    const id = planned[position - 1]?.id
    if (!id) throw new Error(`after names the position ${position}, and the list has ${planned.length}.`)
    return id
  }
  const inherited = dependencies.filter(({ state }) => state === 'done').map(({ id }) => id)
  const tasks = planned.map(
    ({ id, prompt, after = [] }): NewTask => ({
      id,
      prompt,
      origin: 'agent',
      base: task.base,
      after: [...new Set([...inherited, ...after.map(idAt)])],
      priority: task.priority,
      // One share is kept for the task itself, which must still put their work together.
      budgetUsd: left && left / (planned.length + 1),
      parent: task.id,
      delegation: task.delegation,
    }),
  )
  await board.add(task.repo, tasks, claim.lease)
  return tasks
}
