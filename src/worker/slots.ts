/** Keeps a worker's slots full. */
import { addAbortListener } from 'node:events'
import { messageOf } from '../core/errors'
import { formatDuration } from '../core/text'
import { runAttempt } from './attempt'
import { isOwnDiskFault } from './blame'
import type { Verdict, Worker } from './ports'
import { sweep } from './sweep'

const POLL_MS = 500
const SWEEP_MS = 60_000
const FIRST_PAUSE_MS = 2000
const LONGEST_PAUSE_MS = 300_000

export interface Shift {
  repo: string
  name: string
  concurrency: number
  /** Ends when no task is ready or running. */
  once: boolean
}

/** Resolves to the worker's own error, if that is what ended it. */
export async function fillSlots(worker: Worker, { repo, name, concurrency, once }: Shift): Promise<string | undefined> {
  const { board, leaseMs, halted, reach } = worker
  const running = new Set<Promise<void>>()
  let woken = Promise.withResolvers<void>()
  let problem: string | undefined
  let [pauses, pausedUntil, reapedAt, sweptAt] = [0, 0, 0, 0]
  const isEnding = () => halted.aborted || problem !== undefined
  const tidy = () => sweep(worker).catch((error: unknown) => worker.warn(messageOf(error)))

  function learn(verdict: Verdict): void {
    if (verdict.as === 'done') pauses = 0
    if (verdict.as !== 'released' || !verdict.trouble) return
    if (verdict.trouble === 'lasting' || once) problem ??= verdict.reason
    else if (Date.now() >= pausedUntil) {
      const ms = Math.min(FIRST_PAUSE_MS * 2 ** pauses++, LONGEST_PAUSE_MS)
      pausedUntil = Date.now() + ms
      worker.say(`Taking no task for ${formatDuration(ms)}.`)
    }
  }

  /** Whether the board has nothing left for anyone to do. */
  async function claimAll(): Promise<boolean> {
    if (Date.now() - reapedAt >= Math.min(leaseMs / 4, 5000)) {
      await reach(board.reap(repo))
      reapedAt = Date.now()
    }
    while (running.size < concurrency && !isEnding() && Date.now() >= pausedUntil) {
      const askedAt = Date.now()
      const claim = await reach(board.claim(repo, name, leaseMs / 1000))
      if (!claim) break
      const slot: Promise<void> = runAttempt(worker, claim, askedAt).then((verdict) => {
        learn(verdict)
        running.delete(slot)
        woken.resolve()
      })
      running.add(slot)
    }
    if (!once || running.size > 0) return false
    const counts = await reach(board.counts(repo))
    return counts.ready + counts.running === 0
  }

  using _ = addAbortListener(halted, () => woken.resolve())
  while (!isEnding()) {
    woken = Promise.withResolvers()
    if (Date.now() - sweptAt >= SWEEP_MS) {
      await tidy()
      sweptAt = Date.now()
    }
    const isIdle = await claimAll().catch((error: unknown) => {
      // Of any other, `reach` has told the user.
      if (isOwnDiskFault(board, error)) problem ??= messageOf(error)
    })
    if (isIdle) break
    const timer = setTimeout(woken.resolve, POLL_MS)
    await woken.promise
    clearTimeout(timer)
  }
  await Promise.all(running)
  await tidy()
  return problem
}
