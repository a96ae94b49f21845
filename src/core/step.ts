/** Step checks, which decide whether a turn goes on. */
import type { AssistantMessage, Notice, Outcome, ToolResult } from './entry'

/** One model call, and the results of its tool calls in the same order. */
export interface Step {
  reply: AssistantMessage
  results: ToolResult[]
  signal: AbortSignal
}

type Verdict = Outcome | Notice | undefined

/** Looks at a finished step. It may end the turn, or keep it going with a word to the model. */
export type StepCheck = (step: Step) => Verdict | Promise<Verdict>

/** The first check with something to say has the last word. */
export async function firstVerdict(checks: readonly StepCheck[], step: Step): Promise<Verdict> {
  for (const check of checks) {
    const verdict = await check(step)
    if (verdict) return verdict
  }
  return undefined
}

/** Where no check has anything to say, a reply without calls ends the turn. */
export const completion = ({ results }: Step): Outcome | undefined =>
  results.length > 0 ? undefined : { reason: 'completed' }

/** Stands in for the other checks, and asks `object` whenever they would let the turn complete. */
export function beforeStopping(createChecks: () => StepCheck[], object: StepCheck): StepCheck {
  let others = createChecks()
  return async (step) => {
    const verdict = (await firstVerdict(others, step)) ?? completion(step)
    if (!verdict || !('reason' in verdict) || verdict.reason !== 'completed') return verdict
    const objection = await object(step)
    if (step.signal.aborted) return { reason: 'interrupted', during: 'tools' }
    // An answer that was delivered is out of date now, and must be asked for afresh.
    if (objection) others = createChecks()
    return objection ?? verdict
  }
}
