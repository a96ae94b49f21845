/** Waits for a command, and says how the wait ended. */
import { setTimeout as sleep } from 'node:timers/promises'
import { LONGEST_TIMER_MS } from '../../core/env'
import { within } from '../within'
import { stopTask, type Task } from './task'

const PROGRESS_AFTER_MS = 2000
const PROGRESS_EVERY_MS = 1000
/** How long after its shell a process may linger before it counts as left running. */
const GRACE_MS = 100

export type Ending =
  | { how: 'exited'; code: number; cwd: string | undefined; hasLeftovers: boolean }
  | { how: 'timed_out' | 'interrupted' | 'moved' }

export interface Wait {
  timeoutMs: number
  /** When to stop waiting and leave it running. */
  moveAfterMs: number
  /** Ends the wait sooner, and leaves it running too. */
  moved?: Promise<'moved'>
  signal: AbortSignal
  onProgress?(elapsedMs: number): void
}

async function hasLeftovers({ command, drained }: Task): Promise<boolean> {
  const ended = drained.then(() => true)
  // With its group gone, open output more likely means a busy machine than a process that left the group.
  const isDrained = (await within(GRACE_MS, ended)) || (!command.isAlive() && (await within(GRACE_MS * 4, ended)))
  if (!isDrained) return true
  if (!command.isAlive()) return false
  await sleep(GRACE_MS)
  return command.isAlive()
}

export async function awaitTask(
  task: Task,
  { timeoutMs, moveAfterMs, moved, signal, onProgress }: Wait,
): Promise<Ending> {
  const startedAt = performance.now()
  const cutShort = Promise.withResolvers<'timed_out' | 'interrupted' | 'moved'>()
  const interrupt = () => cutShort.resolve('interrupted')
  const deadline = setTimeout(
    () => cutShort.resolve(moveAfterMs < timeoutMs ? 'moved' : 'timed_out'),
    Math.min(moveAfterMs, timeoutMs, LONGEST_TIMER_MS),
  )
  let progress = setTimeout(function report() {
    onProgress?.(performance.now() - startedAt)
    progress = setTimeout(report, PROGRESS_EVERY_MS)
  }, PROGRESS_AFTER_MS)
  signal.addEventListener('abort', interrupt)
  if (signal.aborted) interrupt()

  const first = await Promise.race([task.command.exited, cutShort.promise, ...(moved ? [moved] : [])])
  clearTimeout(deadline)
  clearTimeout(progress)
  signal.removeEventListener('abort', interrupt)

  if (typeof first !== 'string') return { how: 'exited', ...first, hasLeftovers: await hasLeftovers(task) }
  if (first !== 'moved') await stopTask(task)
  return { how: first }
}
