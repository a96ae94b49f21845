/** The options of an attempt's session: the worker's own, narrowed by the task. */
import type { BoardTask } from '../core/board'
import type { SessionOptions } from '../runtime'

/** It has one worktree, and nobody to talk to. */
const USELESS = ['AskUserQuestion', 'EnterWorktree', 'ExitWorktree']

export function optionsFor(base: SessionOptions, { budgetUsd, costUsd, delegation }: BoardTask): SessionOptions {
  const left = budgetUsd === null ? Infinity : Number((budgetUsd - costUsd).toFixed(6))
  const budget = Math.min(left, base.limits.maxBudgetUsd ?? Infinity)
  return {
    ...base,
    limits: { ...base.limits, maxBudgetUsd: budget === Infinity ? undefined : budget },
    disallowedTools: [...base.disallowedTools, ...USELESS],
    ...(delegation && {
      agent: delegation.agent,
      model: delegation.model ?? base.model,
      imposed: { ...base.imposed, 'The session that sent this task': delegation.restrictions },
    }),
  }
}
