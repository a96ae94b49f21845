/** What the parts of the gateway tell one another. */
import type { Event } from '../core/event'
import type { Approval } from './approvals'
import type { Mail, Result } from './inbox'

export type News =
  | { type: 'event'; session: string; event: Event }
  | { type: 'accepted'; mail: Mail }
  /** Told within the transaction that closes the mail, so that what a listener stores is kept with it or not at all. */
  | { type: 'settled'; mail: Mail; result: Result }
  | { type: 'activity'; session: string; isWorking: boolean }
  /** It has been put, or settled. */
  | { type: 'approval'; approval: Approval }
  | { type: 'alert'; text: string }
  /** A list that a screen may be showing, such as `outbox`. */
  | { type: 'changed'; list: string }

export interface Bus {
  tell(news: News): void
  /** Returns what ends it. */
  listen(listener: (news: News) => void): () => void
}

/** A listener that throws stops neither the others nor the agent. */
export function createBus(onError: (error: unknown) => void): Bus {
  const listeners = new Set<(news: News) => void>()
  return {
    tell(news) {
      for (const listener of listeners) {
        try {
          listener(news)
        } catch (error) {
          onError(error)
        }
      }
    },
    listen(listener) {
      listeners.add(listener)
      return () => void listeners.delete(listener)
    },
  }
}
