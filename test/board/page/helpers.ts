// Fills a scenario's board through the store, as the commands and a worker would.
import type { Board, Ending, NewTask, Work } from '../../../src/core/board'
import { openBoard } from '../../../src/jobs/board'
import type { Scenario } from '../../support/scenario'
import { afterThisTest } from '../../support/setup'

export const idOf = (number: number) => number.toString(16).padStart(8, '0')

export const wish = (number: number, prompt: string, more: Partial<NewTask> = {}): NewTask => ({
  id: idOf(number),
  prompt,
  origin: 'owner',
  base: 'a'.repeat(40),
  ...more,
})

const work = (more: Partial<Work> = {}): Work => ({
  branch: 'task/branch',
  commit: 'b'.repeat(40),
  start: 'a'.repeat(40),
  summary: 'It is written.',
  receipt: { filesChanged: ['a.txt'], checks: [], editedAfterLastCheck: true },
  changedTests: [],
  diff: '',
  ...more,
})

export const done = (more: Partial<Work> = {}): Ending => ({ as: 'done', work: work(more) })

export const asks = (command: string): Ending => ({
  as: 'waiting',
  work: work(),
  question: {
    callId: 'c',
    tool: 'Bash',
    input: { command },
    reason: 'no rule allows it',
    findings: [],
    suggestions: [],
    cwd: '/w',
  },
})

export async function boardOf(s: Scenario, env = {}) {
  const board = await openBoard({ HOME: s.home, ...env })
  afterThisTest(() => board.close())
  return board
}

/** Takes the next task of a repository to this ending. */
export async function attempt(board: Board, ending: Ending, repo = '/shop') {
  const { lease } = (await board.claim(repo, 'a-worker', 600))!
  await board.settle(lease, ending)
}

export async function addAndEnd(board: Board, task: NewTask, ending: Ending) {
  await board.add('/shop', [task])
  await attempt(board, ending)
}
