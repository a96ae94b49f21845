/** How a task has ended, as a chat shows it. */
import type { BoardTask, TaskEvent } from '../../core/board'
import { fullReceiptLines } from '../../core/receipt'
import { clip, listOf } from '../../core/text'
import { fenced, fieldsText } from '../channels/question'
import { titleOf } from './overview'

const LONGEST_FIELD = 1500

export const isResult = ({ state }: TaskEvent): boolean => state === 'done' || state === 'failed'

/** All that a task or its agent wrote is in a block of code, where it cannot pass for the gateway's words. */
export function resultText(task: BoardTask, { state, reason, attempt }: TaskEvent): string {
  // It may have been tried again since.
  const work = attempt === task.attempts ? task.work : null
  const fields = {
    task: titleOf(task),
    repository: task.repo,
    why: state === 'failed' && reason,
    branch: work?.branch,
    receipt: work && fullReceiptLines(work.receipt).join('\n'),
    'changed tests': work && listOf(work.changedTests, 5),
    cost: `$${task.costUsd.toFixed(2)}`,
    summary: work?.summary,
  }
  const shown = Object.entries(fields).flatMap(([name, value]): [string, string][] =>
    value ? [[name, clip(value.trim(), LONGEST_FIELD)]] : [],
  )
  const ending = state === 'failed' ? 'has failed' : task.check === null ? 'is done, but unchecked' : 'is done'
  return `Task ${task.id} ${ending}.\n${fenced(fieldsText(shown))}`
}
