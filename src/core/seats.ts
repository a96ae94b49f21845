/** So many places, given out in the order in which they are asked for. */

export interface Seat extends Disposable {
  /** Resolves once it is held, or the signal aborts, to whether it had to wait. */
  take(signal: AbortSignal): Promise<boolean>
  isWaiting(): boolean
  leave(): void
}

export interface Seats {
  seat(): Seat
}

export function createSeats(count: () => number): Seats {
  const held = new Set<Seat>()
  const waiting = new Map<Seat, () => void>()

  function admit(): void {
    for (const [seat, resume] of waiting) {
      if (held.size >= count()) return
      held.add(seat)
      resume()
    }
  }

  function seat(): Seat {
    const own: Seat = {
      async take(signal) {
        if (held.has(own) || signal.aborted) return false
        const { promise, resolve } = Promise.withResolvers<void>()
        function resume(): void {
          waiting.delete(own)
          signal.removeEventListener('abort', resume)
          resolve()
        }
        signal.addEventListener('abort', resume)
        waiting.set(own, resume)
        admit()
        const mustWait = waiting.has(own)
        await promise
        return mustWait
      },
      isWaiting: () => waiting.has(own),
      leave() {
        if (held.delete(own)) admit()
      },
      [Symbol.dispose]: () => own.leave(),
    }
    return own
  }

  return { seat }
}
