/** The whole board, cut down to what one screen can show. */
import { type BoardTask, TASK_STATES, type TaskState } from '../../core/board'
import { oneLine } from '../../core/text'
import type { Card, Listing, ListQuery } from './shapes'

export interface Overview {
  /** Oldest first. */
  tasks: Map<string, BoardTask>
  dependants: Map<string, BoardTask[]>
}

export function overviewOf(tasks: BoardTask[]): Overview {
  const dependants = new Map(tasks.map(({ id }): [string, BoardTask[]] => [id, []]))
  for (const task of tasks) for (const id of task.after) dependants.get(id)?.push(task)
  return { tasks: new Map(tasks.map((task) => [task.id, task])), dependants }
}

export const titleOf = ({ prompt }: BoardTask): string => oneLine(prompt.trimStart().split('\n', 1)[0] ?? '', 160)

export function cardOf(task: BoardTask, { dependants }: Overview): Card {
  const { id, repo, state, reason, priority, attempts, costUsd, check, work, after } = task
  return {
    ...{ id, repo, state, priority, attempts, costUsd },
    title: titleOf(task),
    reason: reason && oneLine(reason, 200),
    isUnchecked: check === null,
    changesTests: !!work?.changedTests.length,
    follows: after.length,
    precedes: dependants.get(id)?.length ?? 0,
  }
}

/** What is to come is in the order of its turn, and what is over has the latest first. */
function inOrder(state: TaskState, tasks: BoardTask[]): BoardTask[] {
  if (!['done', 'failed', 'cancelled'].includes(state)) return tasks.sort((a, b) => b.priority - a.priority)
  return tasks.sort((a, b) => Number(a.updated < b.updated) - Number(a.updated > b.updated))
}

export function listingOf(overview: Overview, { repo, state: only, q, limit, offset }: ListQuery): Listing {
  const all = [...overview.tasks.values()]
  const words = q?.trim().toLowerCase()
  const matching = all
    .filter((task) => !repo || task.repo === repo)
    .filter(({ id, prompt }) => !words || id.startsWith(words) || prompt.toLowerCase().includes(words))
  const byState = Map.groupBy(matching, ({ state }) => state)
  return {
    repos: [...new Set(all.map((task) => task.repo))].sort(),
    costUsd: matching.reduce((sum, { costUsd }) => sum + costUsd, 0),
    columns: TASK_STATES.map((state) => {
      const tasks = byState.get(state) ?? []
      const shown = only && only !== state ? [] : inOrder(state, tasks).slice(offset, offset + limit)
      return { state, total: tasks.length, tasks: shown.map((task) => cardOf(task, overview)) }
    }),
  }
}
