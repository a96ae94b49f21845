/** Queues that keep order, and counts that keep rates. */
import { setTimeout as sleep } from 'node:timers/promises'

/** Runs one piece of work at a time for each key. The next starts no sooner than `rest` was told, once this one is over. */
export type Queue = <Result>(key: string, work: (rest: (ms: number) => void) => Promise<Result>) => Promise<Result>

export function createQueue(): Queue {
  const tails = new Map<string, Promise<void>>()
  return (key, work) => {
    let restMs = 0
    const rest = (ms: number) => {
      restMs = Math.max(restMs, ms)
    }
    const result = Promise.resolve(tails.get(key)).then(() => work(rest))
    const tail = Promise.allSettled([result]).then(async () => {
      if (restMs > 0) await sleep(restMs, undefined, { ref: false })
      if (tails.get(key) === tail) tails.delete(key)
    })
    tails.set(key, tail)
    return result
  }
}

/** Returns what says how often a key has come up in the current minute, this time included. */
export function createTally(): (key: string) => number {
  const counts = new Map<string, number>()
  let ends = 0
  return (key) => {
    if (Date.now() >= ends) {
      counts.clear()
      ends = Date.now() + 60_000
    }
    const count = (counts.get(key) ?? 0) + 1
    counts.set(key, count)
    return count
  }
}
