/** What a person watching stderr is told. Standard output stays for the answer. */
import { callsOf, type ToolCall, textOf } from '../core/content'
import type { Event } from '../core/event'
import { clip, formatDuration } from '../core/text'

const oneLine = (text: string) => clip(text.trim().replace(/\s+/g, ' '), 160)

function callLine({ name, input }: ToolCall): string {
  const subject = [input.command, input.pattern, input.file_path, input.notebook_path].find(
    (value) => typeof value === 'string',
  )
  return `${name} ${oneLine(subject ?? '')}`.trimEnd()
}

export function commentary(event: Event, detail: { showDenials: boolean; showCalls: boolean }): string[] {
  if (event.kind === 'warning') return [event.message]
  if (event.kind === 'retry')
    return [
      `${event.failure.message} Retry ${event.attempt} of ${event.maxRetries} in ${formatDuration(event.delayMs)}.`,
    ]
  if (event.kind === 'tool_start' && event.decision.verdict === 'deny' && detail.showDenials)
    return [`Denied: ${event.decision.reason}.`]
  if (!detail.showCalls) return []
  if (event.kind === 'verify')
    return event.checks.slice(-1).map((run) => `Verify ${oneLine(run.command)}: exit code ${run.exitCode ?? 'unknown'}`)
  if (event.kind === 'assistant') return callsOf(event.parts).map(callLine)
  if (event.kind === 'tool_result' && event.isError)
    return [`  failed: ${oneLine(textOf(event.content).replace(/<\/?tool_use_error>/g, ''))}`]
  return []
}
