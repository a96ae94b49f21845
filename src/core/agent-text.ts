/** Children and workflows, in words for people. */
import { type AgentInfo, agentLabel, type Report, type WorkflowProgress } from './agent'
import { costText, type Spent, totalTokens } from './ledger'
import { count, formatDuration, formatTokens, oneLine } from './text'

type Named = Pick<AgentInfo, 'name' | 'type' | 'description'>

/** With its task, since several children may be of one type. */
export const agentTitle = (agent: Named): string => `${agentLabel(agent)} (${agent.description})`

/** In tokens, where no price is known. */
export const spentText = (spent: Spent): string =>
  spent.unpriced > 0 && spent.unpriced === spent.requests
    ? `${formatTokens(totalTokens(spent.usage))} tokens`
    : costText(spent)

export const ENDED = { completed: 'finished', failed: 'failed', stopped: 'was stopped' }

export function reportFacts({ toolUses, receipt, worktree, spent, ms, problem }: Report): string[] {
  const { length: files } = receipt.filesChanged
  return [
    count(toolUses, 'call'),
    ...(files > 0 ? [`${count(files, 'file')} changed`] : []),
    spentText(spent),
    formatDuration(ms),
    ...(worktree ? [`its work is in ${worktree.branch ?? worktree.path}`] : []),
    ...(problem ? [oneLine(problem, 200)] : []),
  ]
}

export const phaseCount = ({ done, total, failed }: WorkflowProgress['phases'][number]): string =>
  `${done}/${total}${failed > 0 ? `, ${failed} failed` : ''}`
