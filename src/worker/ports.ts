import type { Asked, Board } from '../core/board'
import type { loadAttempts, SessionOptions, Site } from '../runtime'
import type { Remote } from './remote'

/** What all of a worker's attempts share. */
export interface Worker {
  board: Board
  base: SessionOptions
  site: Site
  kit: Awaited<ReturnType<typeof loadAttempts>>
  /** For a shared board. */
  remote: Remote | undefined
  leaseMs: number
  stallMs: number
  /** Aborted when the worker is told to stop. */
  halted: AbortSignal
  say(line: string): void
  warn(message: string): void
  /** Notes whether the board answered, and tells the user when that changes. */
  reach<Value>(call: Promise<Value>): Promise<Value>
}

/** How an attempt ended, before its work is attached. */
export type Verdict =
  | { as: 'done' }
  | { as: 'waiting'; question: Asked['question'] }
  | { as: 'failed'; reason: string; mayRetry: boolean }
  /** `trouble` is set where the next task would fare no better: until the user acts, or for a while. */
  | { as: 'released'; reason: string; trouble?: 'lasting' | 'passing' }
  /** The task is no longer this worker's. */
  | { as: 'lost' }
