import { setTimeout as sleep } from 'node:timers/promises'

/** For a limit that all of an account's chats share. Each call resolves at least `gapMs` after the one before. */
export function spacing(gapMs: number): () => Promise<void> {
  let free = Promise.resolve()
  return () => {
    const turn = free
    free = turn.then(() => sleep(gapMs))
    return turn
  }
}
