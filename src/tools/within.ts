import { addAbortListener } from 'node:events'

/** Undefined if the time passes, or the signal is aborted, first. */
export async function within<Value>(
  ms: number,
  pending: Promise<Value>,
  signal?: AbortSignal,
): Promise<Value | undefined> {
  const { promise: over, resolve } = Promise.withResolvers<undefined>()
  const giveUp = () => resolve(undefined)
  const timer = setTimeout(giveUp, ms)
  using _ = signal && addAbortListener(signal, giveUp)
  return await Promise.race([pending, over]).finally(() => clearTimeout(timer))
}
