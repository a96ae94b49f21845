/** The board's part of the HTTP API. Tasks are the owner's, as the terminal's sessions are. */

import type { Board, BoardTask } from '../../core/board'
import { UserError } from '../../core/errors'
import { count } from '../../core/text'
import { transcriptFrom } from '../../runtime'
import { principalName } from '../access'
import { Done } from '../http/shapes'
import type { Gateway } from '../ports'
import { type Route, route } from '../route'
import { detailOf } from './detail'
import type { Link } from './link'
import { listingOf } from './overview'
import { refuseOthersWords } from './questions'
import { Attempt, AttemptQuery, Listing, ListQuery, Retry, Task, TaskAnswer } from './shapes'

async function attemptOf(board: Board, { id, attempts }: BoardTask, attempt = attempts): Promise<Attempt> {
  if (attempt > attempts) throw new UserError(`Task ${id} has had ${count(attempts, 'attempt')}.`)
  const files = await board.transcript(id, attempt)
  if (files.size === 0) return { attempt, cwd: null, blocks: [] }
  const { facts, blocks } = await transcriptFrom(files)
  return { attempt, cwd: facts.find(([name]) => name === 'Folder')?.[1] ?? null, blocks }
}

export function boardRoutes(gateway: Gateway, link: Link, onChange: () => void): Route[] {
  async function withTask<Reply>(id = '', use: (board: Board, task: BoardTask) => Promise<Reply>) {
    const board = await link.board()
    const task = await board?.get(id)
    return board && task && use(board, task)
  }
  const change = (id: string | undefined, work: (board: Board, id: string) => Promise<void>) =>
    withTask(id, async (board, task) => {
      await work(board, task.id)
      onChange()
      return {}
    })
  return [
    route({
      method: 'GET',
      path: '/tasks',
      summary: "List the board's tasks by state. The limit and the offset count within each state",
      needs: 'admin',
      query: ListQuery,
      reply: Listing,
      handle: async ({ query }) => listingOf(await link.overview(), query),
    }),
    route({
      method: 'GET',
      path: '/tasks/:id',
      summary: 'Read a task, with its dependencies, question, diff, receipt and events',
      needs: 'admin',
      reply: Task,
      handle: ({ params }) => withTask(params.id, async (board, task) => detailOf(board, task, await link.overview())),
    }),
    route({
      method: 'GET',
      path: '/tasks/:id/transcript',
      summary: "Read a task's latest attempt, or an earlier one",
      needs: 'admin',
      query: AttemptQuery,
      reply: Attempt,
      handle: ({ params, query }) => withTask(params.id, (board, task) => attemptOf(board, task, query.attempt)),
    }),
    route({
      method: 'POST',
      path: '/tasks/:id/cancel',
      summary: 'Cancel a task, and stop its agent',
      needs: 'admin',
      reply: Done,
      handle: ({ params }) => change(params.id, (board, id) => board.cancel(id)),
    }),
    route({
      method: 'POST',
      path: '/tasks/:id/retry',
      summary: 'Queue a failed or cancelled task again',
      needs: 'admin',
      body: Retry,
      reply: Done,
      handle: ({ params, body }) => change(params.id, (board, id) => board.retry(id, body)),
    }),
    route({
      method: 'POST',
      path: '/tasks/:id/answer',
      summary: "Allow or deny a waiting task's call. `question` is the id of the question that was seen",
      needs: 'approve',
      body: TaskAnswer,
      reply: Done,
      handle({ who, params, body: { question, verdict, message } }) {
        refuseOthersWords(gateway, who, message)
        const by = principalName(who)
        return change(params.id, (board, id) => board.answer(id, question, { verdict, message, by }))
      },
    }),
  ]
}
