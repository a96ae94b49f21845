import { setTimeout as sleep } from 'node:timers/promises'
import { type Api, GrammyError } from 'grammy'
import type { Update } from 'grammy/types'
import { isRefusal } from '../common/failures'

const POLL_SECONDS = 25

interface Listener {
  signal: AbortSignal
  beat(): void
  /** Resolves once they are stored. */
  handle(updates: Update[]): Promise<void>
}

/** Not grammY's own loop, which confirms an update whose handler has failed. It rejects when polling cannot go on. */
export async function poll(api: Api, { signal, beat, handle }: Listener): Promise<void> {
  let confirmed: { offset?: number } = {}
  for (let failures = 0; !signal.aborted; ) {
    let updates: Update[]
    try {
      const wanted = { timeout: POLL_SECONDS, allowed_updates: ['message', 'callback_query'] as const }
      // grammY's types name a polyfill's signal.
      updates = await api.getUpdates({ ...wanted, ...confirmed }, signal as Parameters<Api['getUpdates']>[1])
    } catch (error) {
      const answer = error instanceof GrammyError ? error : undefined
      if (answer && isRefusal(answer.error_code)) throw error
      await sleep(1000 * (answer?.parameters.retry_after ?? Math.min(2 ** failures++, 15)), undefined, { signal })
      continue
    }
    failures = 0
    beat()
    await handle(updates)
    // An offset is sent only until it is taken: after a quiet week, the ids start again from anywhere.
    const last = updates.at(-1)
    confirmed = last ? { offset: last.update_id + 1 } : {}
  }
}
