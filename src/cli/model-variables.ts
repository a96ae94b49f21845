import type { Env } from '../core/env'
import type { Flags } from './flags'

/** For models that cannot choose a budget themselves. */
const USUAL_THINKING_BUDGET = 16_000

/** The flags that stand for a variable. */
export function modelVariables({ thinking, maxThinkingTokens, thinkingDisplay, betas }: Flags): Env {
  const budget =
    thinking === 'disabled' ? 0 : (maxThinkingTokens ?? (thinking === 'enabled' ? USUAL_THINKING_BUDGET : undefined))
  return {
    // `adaptive` alone unsets it, which leaves the amount to the model.
    ...((thinking || budget !== undefined) && { MAX_THINKING_TOKENS: budget?.toString() }),
    ...(thinkingDisplay && { LATIGO_THINKING_DISPLAY: thinkingDisplay }),
    ...(betas && { ANTHROPIC_BETAS: betas.join() }),
  }
}
