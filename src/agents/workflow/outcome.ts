/** How a run ended, in words for the model. */
import type { Ending, Worktree } from '../../core/agent'
import { costText, type Spent } from '../../core/ledger'
import { count, listOf } from '../../core/text'

export const WORKFLOW_TOOL = 'Workflow'
const NAMED = 5

export interface Outcome {
  id: string
  name: string
  status: Ending
  value?: unknown
  problem?: string | undefined
  finished: number
  /** Of those, the ones that an earlier attempt paid for. */
  replayed: number
  /** A line for each agent that gave the script null. */
  failures: string[]
  worktrees: Worktree[]
  logs: string[]
  spent: Spent
}

export const howToResume = (id: string): string =>
  `To go on without repeating finished calls, call ${WORKFLOW_TOOL} with {"resume":"${id}"}`

export function summaryOf({ finished, replayed, failures, spent }: Outcome): string {
  const earlier = replayed > 0 ? ` (${replayed} in an earlier attempt)` : ''
  const failed = failures.length > 0 ? `, ${failures.length} failed` : ''
  return `${count(finished, 'agent')} finished${earlier}${failed}, cost ${costText(spent)}`
}

/** Latigo's own account stands in brackets, behind the script's value. */
export function outcomeText(outcome: Outcome): string {
  const { id, name, status, value, problem, failures, worktrees, logs } = outcome
  const isWhole = status === 'completed'
  const returned = typeof value === 'string' ? value : (JSON.stringify(value) ?? '(It returned nothing.)')
  const kept = worktrees.map(({ branch, path }) => branch ?? path)
  const account = [
    `Workflow ${id} (${name}) ${status}: ${summaryOf(outcome)}.`,
    ...failures.slice(0, NAMED),
    ...(kept.length > 0 ? [`Work was kept in worktrees: ${listOf(kept, 50)}.`] : []),
    ...(isWhole ? [] : logs.slice(-NAMED).map((line) => `log: ${line}`)),
    ...(isWhole && failures.length === 0
      ? []
      : [`${howToResume(id)}${status === 'failed' ? ', and a mended script' : ''}.`]),
  ]
  return [isWhole ? returned : problem, '', ...account.map((line) => `[${line}]`)].join('\n')
}
