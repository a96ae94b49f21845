/** Keeps a claim's lease alive, sends its progress, and says when the agent must stop. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { Ending, Lease, Piece } from '../core/board'
import { messageOf } from '../core/errors'
import { isOwnDiskFault } from './blame'
import type { Verdict, Worker } from './ports'

const SLOWEST_BEAT_MS = 2000
/** The rest of the lease is the time that the agent has to stop in. */
const SAFE_SHARE = 0.7
const TRIES_WHEN_HALTED = 2

interface Progress {
  branch?: string
  costUsd(): number
  takePieces(): Piece[]
}

export interface Hold extends Disposable {
  /** Its reason is a `Verdict`. */
  stopped: AbortSignal
  stop(verdict: Verdict): void
  progress: Progress
  /** Sends the rest of the progress, and then the ending, for as long as that takes. Whether the board took it. */
  settle(ending: Ending | undefined): Promise<boolean>
}

/** `askedAt` is from before the claim was sent, so the lease cannot end earlier than is reckoned here. */
export function holdLease({ board, leaseMs, halted, reach, warn }: Worker, lease: Lease, askedAt: number): Hold {
  const stopping = new AbortController()
  const stop = (verdict: Verdict) => stopping.abort(verdict)
  const progress: Progress = { costUsd: () => 0, takePieces: () => [] }
  const beatMs = Math.min(leaseMs / 6, SLOWEST_BEAT_MS)
  let deadline: ReturnType<typeof setTimeout> | undefined
  let unsent: Piece[] = []
  let beating: Promise<unknown> | undefined

  function renewedAt(time: number): void {
    clearTimeout(deadline)
    const reason = 'The worker could not renew its lease in time, and stopped the agent.'
    deadline = setTimeout(stop, time + leaseMs * SAFE_SHARE - Date.now(), { as: 'released', reason })
  }

  /** Whether the lease holds, and there may be more to send. */
  async function beat(): Promise<boolean> {
    const sentAt = Date.now()
    // After a lost reply, the very same pieces go again.
    if (unsent.length === 0) unsent = progress.takePieces()
    const { branch } = progress
    const news = { costUsd: progress.costUsd(), pieces: unsent, ...(branch && { branch }) }
    const isHeld = await reach(board.heartbeat(lease, news))
    if (isHeld) renewedAt(sentAt)
    else stop({ as: 'lost' })
    unsent = isHeld ? progress.takePieces() : []
    return unsent.length > 0
  }

  renewedAt(askedAt)
  const timer = setInterval(() => {
    beating ??= beat()
      .catch(() => {})
      .finally(() => {
        beating = undefined
      })
  }, beatMs)

  return {
    stopped: stopping.signal,
    stop,
    progress,
    async settle(ending) {
      clearInterval(timer)
      await beating
      let isSent = false
      for (let tries = 0; tries < TRIES_WHEN_HALTED; tries += halted.aborted ? 1 : 0) {
        try {
          while (!isSent) isSent = !(await beat())
          return !!ending && (await reach(board.settle(lease, ending)))
        } catch (error) {
          if (isOwnDiskFault(board, error)) {
            // Waiting would never end. A release needs no transcript, and may still fit.
            if (ending?.as === 'released' && (await board.settle(lease, ending).catch(() => false))) return true
            warn(`The task ${lease.task} is queued again once its lease has run out. ${messageOf(error)}`)
            return false
          }
          await sleep(Math.min(beatMs, 500))
        }
      }
      return false
    },
    [Symbol.dispose]() {
      clearInterval(timer)
      clearTimeout(deadline)
    },
  }
}
