import type { Outcome } from '../core/entry'
import { type Ledger, sum, totalTokens } from '../core/ledger'
import type { Limits } from './ports'

/** Checked before each request, so a budget is overshot by one step at most. */
export function limitReached(limits: Limits, steps: number, ledger: Ledger): Outcome | undefined {
  const { maxTurns = Infinity, maxBudgetUsd = Infinity, maxBudgetTokens = Infinity } = limits
  const { usage } = sum(ledger.values())
  // A model with no known price must not hide what the others have cost.
  const cost = [...ledger.values()].reduce((total, charge) => total + (charge.cost ?? 0), 0)
  if (steps >= maxTurns) return { reason: 'max_turns', message: `Reached the limit of --max-turns ${maxTurns}.` }
  if (cost >= maxBudgetUsd)
    return { reason: 'budget', message: `Reached the budget of $${maxBudgetUsd}: spent $${cost.toFixed(4)}.` }
  if (totalTokens(usage) >= maxBudgetTokens)
    return { reason: 'budget', message: `Reached the budget of ${maxBudgetTokens} tokens: used ${totalTokens(usage)}.` }
  const message = limits.sharedBudget?.()
  return message ? { reason: 'budget', message } : undefined
}
