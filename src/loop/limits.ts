import type { Outcome } from '../core/entry'
import { type Ledger, sum, totalTokens } from '../core/ledger'
import type { Limits } from './ports'

/** Checked before each request, so a budget is overshot by one step at most. */
export function limitReached(limits: Limits, steps: number, ledger: Ledger): Outcome | undefined {
  const { maxTurns = Infinity, maxBudgetUsd = Infinity, maxBudgetTokens = Infinity } = limits
  const { usage, cost } = sum(ledger.values())
  if (steps >= maxTurns) return { reason: 'max_turns', message: `Reached the limit of --max-turns ${maxTurns}.` }
  if (cost !== null && cost >= maxBudgetUsd)
    return { reason: 'budget', message: `Reached the budget of $${maxBudgetUsd}: spent $${cost.toFixed(4)}.` }
  if (totalTokens(usage) >= maxBudgetTokens)
    return { reason: 'budget', message: `Reached the budget of ${maxBudgetTokens} tokens: used ${totalTokens(usage)}.` }
  return undefined
}
