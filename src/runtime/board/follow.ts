/** Waits for a remote child's task, and for the subtasks that it is split into. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { Board, BoardTask } from '../../core/board'
import { isOver } from '../../core/board-tasks'
import type { Outcome } from '../../core/entry'
import { messageOf, UserError } from '../../core/errors'
import { type Event, withoutRepeats } from '../../core/event'
import { NO_USAGE } from '../../core/ledger'
import { limitReached } from '../../loop/limits'
import type { Turn } from '../../loop/ports'
import { type ChildRecord, saveChild } from '../../session/children'
import type { Host } from '../extensions/ports'
import { relayQuestions } from './questions'

const POLL_MS = 400
const PATIENCE_MS = 5000

/** Stands for the model in the ledger, since the worker chooses that. */
export const REMOTE = 'remote/worker'

export interface Errand {
  board: Board
  turn: Turn
  host: Host
  record: ChildRecord
}

export async function taskNamed(board: Board, id: string): Promise<BoardTask> {
  const task = await board.get(id)
  if (!task) throw new UserError(`The task ${id} is not on this board.`)
  return task
}

/** The task, and then its subtasks at any depth. */
async function familyOf(board: Board, task: BoardTask): Promise<BoardTask[]> {
  const dependencies = await Promise.all(task.after.map((id) => taskNamed(board, id)))
  const subtasks = dependencies.filter(({ parent }) => parent === task.id)
  return [task, ...(await Promise.all(subtasks.map((each) => familyOf(board, each)))).flat()]
}

function* charge({ turn, host, record }: Errand, family: readonly BoardTask[]): Generator<Event> {
  const total = family.reduce((sum, { costUsd }) => sum + costUsd, 0)
  if (!record.task || total <= record.task.charged) return
  const cost = total - record.task.charged
  const entry = turn.append({ kind: 'usage', purpose: 'agent', model: REMOTE, usage: NO_USAGE, cost })
  record.task.charged = total
  saveChild(host.place, record)
  yield entry
}

/** Its own first, so that it can make no more subtasks. */
async function* callOff(errand: Errand, id: string): AsyncGenerator<Event> {
  const { board, host } = errand
  const read = async () => familyOf(board, await taskNamed(board, id))
  async function cancel(task: BoardTask): Promise<void> {
    await board.cancel(task.id).catch(async (error: unknown) => {
      if (!isOver(await taskNamed(board, task.id))) throw error
    })
  }
  try {
    let family = await read()
    for (; !family.every(isOver); family = await read())
      for (const task of family) if (!isOver(task)) await cancel(task)
    yield* charge(errand, family)
  } catch (error) {
    host.warn(`The task ${id} may still be running. ${messageOf(error)} To stop it: latigo board cancel ${id}`)
  }
}

function failureIn(family: readonly BoardTask[]): Outcome | undefined {
  const task = family.find(({ state }) => state === 'failed' || state === 'cancelled')
  if (!task) return undefined
  const how = task.state === 'failed' ? `failed: ${task.reason}` : 'was cancelled on the board.'
  return { reason: 'command_failed', message: `The task ${task.id} ${how}` }
}

export async function* follow(errand: Errand, id: string): AsyncGenerator<Event, Outcome> {
  const { board, turn, host } = errand
  const { signal } = turn
  const warnOnce = withoutRepeats(host.warn)
  const since = Date.now()
  using questions = relayQuestions(board, turn, host)

  async function* look(): AsyncGenerator<Event, Outcome | undefined> {
    const task = await taskNamed(board, id)
    const family = await familyOf(board, task)
    yield* charge(errand, family)
    if (task.state === 'done') return { reason: 'completed' }
    const ending = failureIn(family) ?? limitReached({ ...turn.limits, maxTurns: undefined }, 0, turn.ledger)
    if (ending) return ending
    if (task.state === 'ready' && task.attempts === 0 && Date.now() - since > PATIENCE_MS)
      warnOnce(`No worker has taken the task ${id} yet. It waits until one is free; to start one, run: latigo worker`)
    await questions.update(family)
    return undefined
  }

  let ending: Outcome | undefined
  while (!ending && !signal.aborted) {
    try {
      ending = yield* look()
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      // The task outlasts a database that is restarting.
      warnOnce(`${error.message} Still waiting for the task ${id}.`)
    }
    if (!ending) await sleep(POLL_MS, undefined, { signal }).catch(() => {})
  }
  if (ending?.reason !== 'completed') yield* callOff(errand, id)
  return ending ?? { reason: 'interrupted', during: 'tools' }
}
