/** The worker, a surface: it takes tasks from the board, and gives each a session in a worktree of its own. */
import { hostname } from 'node:os'
import { messageOf, UserError } from '../core/errors'
import { withoutRepeats } from '../core/event'
import { escaped } from '../core/inert'
import { count } from '../core/text'
import { unlessAborted } from '../host/abort'
import { startPack } from '../host/shell/watchdog'
import { loadAttempts, loadBoard, type SessionOptions } from '../runtime'
import type { Worker } from './ports'
import { openRemote } from './remote'
import { fillSlots } from './slots'

/** A call that the board has not answered by then is sent again. */
const PATIENCE_MS = 15_000

interface Launch {
  /** Its folder is the root of a checkout. */
  base: SessionOptions
  concurrency: number
  once: boolean
  leaseMs: number
  stallMs: number
  output: { out(text: string): void; warn(message: string): void }
  halted: AbortSignal
}

export async function work({ base, concurrency, once, output, ...rest }: Launch): Promise<void> {
  const [{ openBoard, repositoryAt }, kit] = await Promise.all([loadBoard(), loadAttempts()])
  const { repo, remote } = await repositoryAt(base.cwd, base.env)
  // Every attempt would say the same of the settings.
  const warnOnce = withoutRepeats((message) => output.warn(escaped(message)))
  const site = await kit.openSite(base, warnOnce)
  const say = (line: string) => output.out(`${escaped(site.mask.value(line))}\n`)
  const warn = (message: string) => warnOnce(site.mask.value(message))
  await using stack = new AsyncDisposableStack()
  const board = stack.adopt(await openBoard(base.env), (opened) => opened.close())
  if (board.isShared && !remote) throw new UserError('A shared board needs a git remote, and this repository has none.')

  let isReachable = true
  async function reach<Value>(call: Promise<Value>): Promise<Value> {
    try {
      const value = await unlessAborted(call, AbortSignal.timeout(PATIENCE_MS))
      if (!isReachable) say('The board answers again.')
      isReachable = true
      return value
    } catch (error) {
      if (isReachable) say(`The board does not answer, and the worker keeps trying. ${messageOf(error)}`)
      isReachable = false
      throw error
    }
  }
  const worker: Worker = {
    ...rest,
    board,
    site,
    kit,
    remote: board.isShared && remote ? openRemote(await site.openNetworkGit(), remote) : undefined,
    base: { ...base, pack: stack.adopt(startPack(), ({ release }) => void release()) },
    say,
    warn,
    reach,
  }
  // One session's stray rejection must not end the others.
  process.on('unhandledRejection', (error) => warn(`The worker goes on after an error: ${messageOf(error)}`))
  const name = `${hostname()}:${process.pid}`
  say(`Worker ${name} has ${count(concurrency, 'slot')} for ${repo}`)
  const problem = await fillSlots(worker, { repo, name, concurrency, once })
  if (problem)
    throw new UserError(`The worker has stopped, and its tasks stay on the board. ${site.mask.value(problem)}`)
}
