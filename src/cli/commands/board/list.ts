import type { Asked, BoardTask, TaskState } from '../../../core/board'
import { marksOf } from '../../../core/board-tasks'
import { callLabel } from '../../../core/content'
import { inertLine, jsonLine } from '../format'
import type { Desk } from './desk'

/** What needs a person comes first. */
export const ORDER: readonly TaskState[] = ['waiting', 'failed', 'running', 'ready', 'blocked', 'done', 'cancelled']

export const dollars = (cost: number): string => `$${cost.toFixed(cost > 0 && cost < 1 ? 4 : 2)}`

export const askedLabel = ({ question: { callId, tool, input } }: Asked): string =>
  callLabel({ type: 'call', id: callId, name: tool, input })

function detailOf({ state, asked, worker, branch, reason }: BoardTask): string | null {
  if (state === 'waiting' && asked) return `asks: ${askedLabel(asked)}`
  if (state === 'running') return `on ${worker}`
  return state === 'done' ? branch : reason
}

/** The marks stand ahead of the task's own text, which could otherwise imitate them or push them off the screen. */
function taskLine(task: BoardTask): string {
  const marks = marksOf(task).map((mark) => `[${mark}]`)
  const detail = detailOf(task)
  const cells = [task.id, ...marks, inertLine(task.prompt, 60), task.costUsd > 0 && dollars(task.costUsd)]
  return `  ${[...cells, detail && `(${inertLine(detail, 200)})`].filter(Boolean).join('  ')}`
}

export const boardLines = (tasks: readonly BoardTask[]): string[] =>
  ORDER.flatMap((state) => {
    const group = tasks.filter((task) => task.state === state)
    return group.length > 0 ? [`${state} (${group.length})`, ...group.map(taskLine)] : []
  })

export const taskJson = (task: BoardTask) => ({
  ...task,
  unchecked: !task.check,
  changedTests: task.work?.changedTests ?? [],
})

export async function list(
  { board, repository, out }: Desk,
  flags: { state?: TaskState[]; json?: true },
): Promise<void> {
  const tasks = await board.list({ repo: (await repository()).repo, states: flags.state })
  if (flags.json) return out(jsonLine(tasks.map(taskJson)))
  out(`${boardLines(tasks).join('\n') || `There are no ${flags.state ? 'such ' : ''}tasks.`}\n`)
}
