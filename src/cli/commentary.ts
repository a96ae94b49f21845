/** What a person watching stderr is told. Standard output stays for the answer. */

import { agentTitle, ENDED, reportFacts } from '../core/agent-text'
import { compactionLine } from '../core/compaction'
import { callLabel, callsOf, textOf } from '../core/content'
import type { Event } from '../core/event'
import { missLine } from '../core/ledger'
import { formatDuration, oneLine } from '../core/text'

export function commentary(event: Event, detail: { showDenials: boolean; showCalls: boolean }): string[] {
  // A child's denial is told in every format, since its parent's answer may pass over it.
  if (event.kind === 'agent_event')
    return commentary(event.event, { ...detail, showDenials: true }).map(
      (line) => `${agentTitle(event.agent)}: ${line}`,
    )
  if (event.kind === 'warning') return [event.message]
  if (event.kind === 'compact' && event.trigger !== 'manual') return [compactionLine(event)]
  if (event.kind === 'retry')
    return [
      `${event.failure.message} Retry ${event.attempt} of ${event.maxRetries} in ${formatDuration(event.delayMs)}.`,
    ]
  if (event.kind === 'tool_start' && event.decision.verdict === 'deny' && detail.showDenials)
    return [`Denied: ${event.decision.reason}.`]
  if (!detail.showCalls) return []
  if (event.kind === 'agent_end') {
    const { report } = event
    return [`${agentTitle(report.agent)} ${ENDED[report.status]}: ${reportFacts(report).join(', ')}`]
  }
  if (event.kind === 'verify')
    return event.checks
      .slice(-1)
      .map((run) => `Verify ${oneLine(run.command, 160)}: exit code ${run.exitCode ?? 'unknown'}`)
  if (event.kind === 'assistant' || event.kind === 'usage')
    return [
      ...(event.cacheMiss ? [`Cache miss: ${missLine(event.cacheMiss)}`] : []),
      ...(event.kind === 'assistant' ? callsOf(event.parts) : []).map((call) => callLabel(call, 160)),
    ]
  if (event.kind === 'tool_result' && event.isError)
    return [`  failed: ${oneLine(textOf(event.content).replace(/<\/?tool_use_error>/g, ''), 160)}`]
  return []
}
