import type { Board, BoardTask } from '../../../core/board'
import { UserError } from '../../../core/errors'
import { oneLine } from '../../../core/text'
import { loadBoard } from '../../../runtime'
import type { Context } from '../index'

export type Desk = Awaited<ReturnType<typeof openDesk>>

async function taskOn(board: Board, id: string): Promise<BoardTask> {
  const task = id.trim() ? await board.get(id.trim().toLowerCase()) : undefined
  if (!task) throw new UserError(`There is no task "${oneLine(id, 40)}". See latigo board list.`)
  return task
}

export async function openDesk({ out, warn }: Context) {
  const { openBoard, repositoryAt } = await loadBoard()
  const board = await openBoard(process.env)
  return {
    out,
    warn,
    board,
    /** A command that is given an id works in any folder, and so does not ask for this. */
    repository: () => repositoryAt(process.cwd(), process.env),
    task: (id: string) => taskOn(board, id),
    [Symbol.asyncDispose]: () => board.close(),
  }
}
