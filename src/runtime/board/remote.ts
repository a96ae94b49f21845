/** A remote child's turn: a task on the board takes the place of the loop, and all else is a child's. */
import type { BoardTask, NewTask } from '../../core/board'
import { mergeCommand, newTaskId } from '../../core/board-tasks'
import { text } from '../../core/content'
import type { Outcome } from '../../core/entry'
import { UserError } from '../../core/errors'
import type { Event } from '../../core/event'
import { NO_USAGE } from '../../core/ledger'
import { receiptLines } from '../../core/receipt'
import { listOf } from '../../core/text'
import { hasUncommitted } from '../../host/git'
import { openBoard, repositoryAt } from '../../jobs/board'
import type { Turn } from '../../loop/ports'
import { type ChildRecord, saveChild } from '../../session/children'
import { GENERAL_PURPOSE } from '../agents/definitions/built-in'
import { input, wordsIn } from '../agents/input'
import type { Host } from '../extensions/ports'
import { admit } from './admit'
import { type Errand, follow, REMOTE, taskNamed } from './follow'
import { restrictionsOf } from './restrictions'

function budgetFor({ limits: { maxBudgetUsd }, ledger }: Turn): number | undefined {
  if (maxBudgetUsd === undefined) return undefined
  const left = [...ledger.values()].reduce((rest, { cost }) => rest - (cost ?? 0), maxBudgetUsd)
  if (left <= 0) throw new UserError(`Nothing is left of the budget of $${maxBudgetUsd}.`)
  return left
}

/** Returns its id, and what the parent should know of where it starts. */
async function queue({ board, turn, host, record }: Errand, wish: Pick<NewTask, 'prompt' | 'after'>) {
  const folder = host.gate.folder()
  const { repo, head } = await repositoryAt(folder, host.env)
  const task: NewTask = {
    ...wish,
    id: newTaskId(),
    origin: 'agent',
    base: await head(),
    budgetUsd: budgetFor(turn),
    delegation: {
      agent: record.type === GENERAL_PURPOSE ? undefined : record.type,
      model: record.model === 'inherit' ? undefined : record.model,
      restrictions: restrictionsOf(host),
    },
  }
  const notes = (await hasUncommitted(folder, host.env))
    ? ['It did not see the changes that are uncommitted here.']
    : []
  await board.add(repo, [task])
  record.task = { id: task.id, charged: 0 }
  saveChild(host.place, record)
  return { id: task.id, notes }
}

function accountOf({ id, work }: BoardTask, isShared: boolean): string[] {
  if (!work) return [`It was the task ${id} on the work board.`]
  const { receipt, changedTests, branch, commit, start } = work
  return [
    `It ran on a worker, as the task ${id}.`,
    ...receiptLines(receipt),
    ...(changedTests.length > 0 ? [`It changed tests that were there before: ${listOf(changedTests, 5)}`] : []),
    ...(commit === start
      ? []
      : [`Its work is on the branch ${branch}, and is not merged. To take it: ${mergeCommand(work, isShared)}`]),
  ]
}

async function* report({ board, turn }: Errand, id: string, notes: string[] = []): AsyncGenerator<Event> {
  const task = await taskNamed(board, id)
  const account = [...accountOf(task, board.isShared), ...notes].map((line) => `[${line}]`)
  const words = [task.work?.summary.trim() ?? '', '', ...account].join('\n').trim()
  yield turn.append({ kind: 'assistant', model: REMOTE, parts: [text(words)], stop: 'end', usage: NO_USAGE, cost: 0 })
}

/** A message to the child is a further task, which starts from the last one's work. */
async function* carryOut(errand: Errand, news: string[]): AsyncGenerator<Event, Outcome> {
  const { board, turn, host, record } = errand
  let last = record.task && (await taskNamed(board, record.task.id)).id
  // A session that died has left it running.
  if (last && (yield* follow(errand, last)).reason !== 'completed') last = undefined
  for (let due = news; !turn.signal.aborted; ) {
    // From the log, since keys are masked there, and a worker has nothing of an earlier task but its work.
    const all = wordsIn(turn.conversation.messages)
    const lead = last ? ['What follows is done, and its work is in your checkout.'] : []
    const asked = last ? [...all.slice(0, -due.length), 'Now do this.', ...due] : all
    const prompt = [...lead, ...asked].join('\n\n')
    await admit(turn, host, prompt)
    const { id, notes } = await queue(errand, { prompt, after: last ? [last] : [] })
    const outcome = yield* follow(errand, id)
    yield* report(errand, id, notes)
    due = outcome.reason === 'completed' ? yield* input(turn) : []
    if (due.length === 0) return outcome
    last = id
  }
  return { reason: 'interrupted', during: 'tools' }
}

export async function* remoteTurn(turn: Turn, host: Host, record: ChildRecord): AsyncGenerator<Event, Outcome> {
  const news = yield* input(turn)
  try {
    const board = await openBoard(host.env)
    await using _ = { [Symbol.asyncDispose]: () => board.close() }
    return yield* carryOut({ board, turn, host, record }, news)
  } catch (error) {
    if (!(error instanceof UserError)) throw error
    return turn.signal.aborted
      ? { reason: 'interrupted', during: 'tools' }
      : { reason: 'command_failed', message: error.message }
  }
}
