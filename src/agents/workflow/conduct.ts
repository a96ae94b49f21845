/** Carries a script to its end: hands out its calls, and feeds the results back one at a time. */
import type { Interpreter } from './interpreter'
import type { Call, Order, Result, Stretch } from './wire'

/** `rank` is its place among all the results that the run has ever had. */
export interface Ranked {
  rank: number
  result: Result
}

interface Parts {
  interpreter: Interpreter
  announce(phase: string): void
  /** Once its calls are handed out. */
  hear(stretch: Stretch): void
  /** At once, if an earlier attempt finished it. Resolving to nothing ends the run, when the other calls have ended. */
  answer(call: Call): Ranked | Promise<Ranked | undefined>
}

const STUCK = 'The script waits for a promise that nothing can settle: no agent is running, and there are no timers'

/**
 * Results go in by rank, and the script runs as far as it can after each. So a resumed script takes the very course that it
 * took before, and its identical prompts each get their own result. Undefined if `answer` ended the run.
 */
export async function conduct(first: Order, { interpreter, announce, hear, answer }: Parts): Promise<Stretch['end']> {
  const ready: Ranked[] = []
  let [open, isHalted, wake] = [0, false, () => {}]

  function arrive(ranked: Ranked | undefined): void {
    open--
    if (ranked) ready.push(ranked)
    else isHalted = true
    wake()
  }

  for (let order = first; ; ) {
    const stretch = await interpreter.give(order)
    for (const phase of stretch.phases) announce(phase)
    for (const call of stretch.calls) {
      const answered = answer(call)
      open++
      if (answered instanceof Promise) void answered.then(arrive)
      else arrive(answered)
    }
    hear(stretch)
    if (stretch.end) return stretch.end
    while (open > 0 && (isHalted || ready.length === 0))
      await new Promise<void>((resolve) => {
        wake = resolve
      })
    if (isHalted) return undefined
    const next = ready.sort((a, b) => b.rank - a.rank).pop()
    if (!next) return { error: STUCK }
    order = next.result
  }
}
