/** Reads the board's events from where the gateway left off, and sends each result to the chat. */

import type { Board, TaskEvent } from '../../core/board'
import { variable } from '../../core/env'
import { DATABASE_VARIABLE } from '../../host/board-place'
import type { Address } from '../outbox'
import type { Gateway } from '../ports'
import { isResult, resultText } from './results'

type Cursor = Pick<TaskEvent, 'seq' | 'time'>

const START: Cursor = { seq: 0, time: '' }

/** Resolves to whether anything has happened. Without a board there is no history, so all that comes will be news. */
export type Follower = (board: Board | undefined) => Promise<boolean>

export function openFollower({ store, outbox, env }: Gateway, chat: Address | undefined): Follower {
  const database = URL.parse(variable(env, DATABASE_VARIABLE) ?? '')
  // What happened on another board, or before this chat was named, is history.
  const course = JSON.stringify([database?.host, database?.pathname, chat])
  store.query('DELETE FROM board_cursor WHERE course != ?', course)
  let [cursor] = store.query<Cursor>('SELECT seq, time FROM board_cursor')
  let isConfirmed = false

  function keep({ seq, time }: Cursor): void {
    store.query('INSERT OR REPLACE INTO board_cursor VALUES (?, ?, ?)', course, seq, time)
    cursor = { seq, time }
  }

  /** A board that has been replaced, or restored from a copy, numbers its events otherwise. */
  async function holds(board: Board, { seq, time }: Cursor): Promise<boolean> {
    return seq === 0 || (await board.events({ after: seq - 1 }))[0]?.time === time
  }

  async function endOf(board: Board, last: Cursor = START): Promise<Cursor> {
    const next = (await board.events({ after: last.seq })).at(-1)
    return next ? endOf(board, next) : last
  }

  async function report(board: Board, event: TaskEvent): Promise<void> {
    const task = chat && (await board.get(event.task))
    if (task) outbox.post(`task/${task.id}/${event.seq}`, chat, { text: resultText(task, event) })
  }

  return async (board) => {
    if (!board) {
      if (cursor?.seq !== 0) keep(START)
      return false
    }
    if (!isConfirmed && !(cursor && (await holds(board, cursor)))) keep(await endOf(board))
    const isFirst = !isConfirmed
    isConfirmed = true
    const events = await board.events({ after: cursor?.seq ?? 0 })
    for (const event of events.filter(isResult)) await report(board, event)
    const last = events.at(-1)
    if (last) keep(last)
    return isFirst || !!last
  }
}
