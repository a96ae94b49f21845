import type { Asked, BoardTask, Work } from '../../../core/board'
import { mergeCommand } from '../../../core/board-tasks'
import { UserError } from '../../../core/errors'
import { visible } from '../../../core/inert'
import { fullReceiptLines } from '../../../core/receipt'
import { isOutputTerminal } from '../../../host/stdio'
import { jsonLine, localTime } from '../format'
import type { Desk } from './desk'
import { dollars, taskJson } from './list'

/** Others' text is indented, so that none can pass for a heading here. */
const section = (title: string, texts: string[]) =>
  texts.some(Boolean) ? ['', title, ...texts.flatMap((text) => text.split('\n')).map((line) => `    ${line}`)] : []

function factLines(task: BoardTask): string[] {
  const { budgetUsd, costUsd } = task
  const facts = {
    Task: task.id,
    State: task.state,
    Check: task.check ?? 'none, so its result is unchecked',
    After: task.after.join(', '),
    'Part of': task.parent,
    Priority: task.priority,
    Added: `${localTime(task.created)}, by ${task.origin === 'owner' ? 'a user' : `the ${task.origin}`}, at ${task.base.slice(0, 8)}`,
    Attempts: task.attempts,
    Worker: task.worker,
    Cost: dollars(costUsd) + (budgetUsd === null ? '' : ` of ${dollars(budgetUsd)}`),
    Branch: task.branch,
  }
  return Object.entries(facts).flatMap(([label, value]) => (value ? `${`${label}:`.padEnd(10)}${value}` : []))
}

const workLines = ({ summary, receipt, changedTests }: Work) => [
  ...section('Summary', [summary]),
  ...section('Receipt', fullReceiptLines(receipt)),
  ...section('It changed tests that were there before', changedTests),
]

/** Nothing is cut, since the answer approves all of it. */
const questionLines = (task: string, { id, question: { tool, input, reason, cwd } }: Asked) => [
  ...section(`It asks to use ${tool}, in ${cwd}`, [reason]),
  ...Object.entries(input).flatMap(([key, value]) =>
    section(`  ${key}:`, [typeof value === 'string' && value ? value : JSON.stringify(value, null, 2)]).slice(1),
  ),
  '',
  `To answer: latigo board answer ${task} allow|deny [words] --question ${id}`,
]

function taskLines(task: BoardTask, isShared: boolean): string[] {
  const { id, state, work, asked } = task
  return [
    ...factLines(task),
    ...section('Text', [task.prompt]),
    ...section('Reason', [task.reason ?? '']),
    ...(work && state !== 'waiting' ? workLines(work) : []),
    ...(asked && state === 'waiting' ? questionLines(id, asked) : []),
    ...(work && state === 'done' ? ['', `To merge: ${mergeCommand(work, isShared)}`] : []),
    ...(state === 'failed' || state === 'cancelled' ? ['', `To try again: latigo board retry ${id}`] : []),
  ]
}

export async function show(
  { board, task: find, out }: Desk,
  key: string,
  flags: { json?: true; diff?: true },
): Promise<void> {
  const task = await find(key)
  const print = (lines: string[]) => out(`${lines.map(visible).join('\n')}\n`)
  if (flags.json) return out(jsonLine(taskJson(task)))
  if (!flags.diff) return print(taskLines(task, board.isShared))
  if (!task.work) throw new UserError(`${task.id} has left no work yet: its state is ${task.state}.`)
  // Into a pipe it goes as it is, so that it still applies.
  if (isOutputTerminal()) print(task.work.diff.trimEnd().split('\n'))
  else out(task.work.diff)
}
