import { setTimeout as sleep } from 'node:timers/promises'
import type { TaskEvent } from '../../../core/board'
import { UserError } from '../../../core/errors'
import { localIso } from '../../../core/text'
import { isOutputTerminal } from '../../../host/stdio'
import { inertLine } from '../format'
import type { Desk } from './desk'
import { boardLines, ORDER } from './list'

const POLL_MS = 500
/** The screen is drawn from the top, with wrapping off so that a line is a row. Each frame leaves the terminal's modes as they were. */
const frameOf = (lines: string[]) => `\x1b[H\x1b[?7l${lines.map((line) => `\x1b[2K${line}\n`).join('')}\x1b[J\x1b[?7h`

function eventLine({ time, task, state, attempt, worker, reason }: TaskEvent): string {
  const detail = state === 'running' ? `attempt ${attempt}, on ${worker}` : reason
  return `${localIso(new Date(time)).slice(11, 19)}  ${task}  ${state}${detail ? `  ${inertLine(detail, 300)}` : ''}\n`
}

/** Each view returns what to print next. */
function liveView({ board }: Desk, repo: string): () => Promise<string> {
  let last: string | undefined
  return async () => {
    const { rows, columns } = process.stdout
    const room = Math.max((rows || 24) - 3, 1)
    const counts = await board.counts(repo)
    const states = ORDER.filter((state) => counts[state] > 0)
    const lines: string[] = []
    for (const state of states)
      if (lines.length <= room)
        lines.push(...boardLines(await board.list({ repo, states: [state] })).slice(0, room + 1))
    const title = states.map((state) => `${counts[state]} ${state}`).join(', ') || 'There are no tasks.'
    const frame = frameOf([title, '', ...(lines.length > room ? [...lines.slice(0, room - 1), '…'] : lines)])
    // What was on the screen scrolls away, and is not lost.
    const lead = last === undefined ? '\n'.repeat(rows || 24) : ''
    if (last === `${columns}${frame}`) return ''
    last = `${columns}${frame}`
    return lead + frame
  }
}

/** The board as it stands, and then a line for each change. */
async function plainView({ board, out }: Desk, repo: string): Promise<() => Promise<string>> {
  let after = 0
  async function news(): Promise<string> {
    let lines = ''
    for (let page = await board.events({ repo, after }); page.length > 0; page = await board.events({ repo, after })) {
      after = page.at(-1)?.seq ?? after
      lines += page.map(eventLine).join('')
    }
    return lines
  }
  await news()
  out(`${boardLines(await board.list({ repo })).join('\n') || 'There are no tasks.'}\n`)
  return news
}

export async function watch(desk: Desk, { untilIdle }: { untilIdle?: true }): Promise<void> {
  const { repo } = await desk.repository()
  const next = isOutputTerminal() && process.env.TERM !== 'dumb' ? liveView(desk, repo) : await plainView(desk, repo)
  for (let isReached = true; ; await sleep(POLL_MS)) {
    try {
      // Counted first, so that the last change is shown.
      const counts = untilIdle && (await desk.board.counts(repo))
      desk.out(await next())
      if (counts && counts.ready + counts.running === 0) return
      isReached = true
    } catch (error) {
      if (!(error instanceof UserError)) throw error
      if (isReached) desk.warn(`${error.message} Still trying.`)
      isReached = false
    }
  }
}
