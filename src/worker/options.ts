/** The options of an attempt's session: the worker's own, narrowed by the task. */
import type { Claim } from '../core/board'
import { budgetLeft } from '../core/board-tasks'
import type { SessionOptions } from '../runtime'

/** It has one worktree, and nobody to talk to. */
const USELESS = ['AskUserQuestion', 'EnterWorktree', 'ExitWorktree']
/** With these it would add tasks as the owner, and outside its budget. */
const BOARD_COMMANDS = ['Bash(latigo board *)', 'Bash(latigo worker *)']

/** `used` is what the session has spent, or given to subtasks. */
export function optionsFor(base: SessionOptions, { task, dependencies }: Claim, used: () => number): SessionOptions {
  const { delegation } = task
  const left = Number((budgetLeft(task, dependencies) ?? Infinity).toFixed(6))
  const budget = Math.min(left, base.limits.maxBudgetUsd ?? Infinity)
  const sharedBudget = () => (used() >= left ? 'The rest of the budget has gone to its subtasks.' : undefined)
  return {
    ...base,
    limits: { ...base.limits, maxBudgetUsd: budget === Infinity ? undefined : budget, sharedBudget },
    disallowedTools: [...base.disallowedTools, ...USELESS],
    imposed: {
      ...base.imposed,
      'The worker': JSON.stringify({ permissions: { ask: BOARD_COMMANDS } }),
      ...(delegation && { 'The session that sent this task': delegation.restrictions }),
    },
    ...(delegation && {
      agent: delegation.agent,
      model: delegation.model ?? base.model,
    }),
  }
}
