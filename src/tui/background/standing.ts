/** How a run stands, as its events and its open questions tell. */
import { agentLabel } from '../../core/agent'
import { markedText } from '../../core/content'
import type { Outcome } from '../../core/entry'
import type { Event } from '../../core/event'
import { ELICITATION } from '../../core/mcp'
import type { Question } from '../../core/permission'
import { oneLine } from '../../core/text'
import type { Run } from '../../host/background/runs'

export type Standing = Pick<Run, 'state' | 'detail'>

const LONGEST = 200
const WANTED = new Map([
  ['ExitPlanMode', 'approval of its plan'],
  ['AskUserQuestion', 'an answer to its question'],
  [ELICITATION, "an answer to an MCP server's question"],
])

export function waitingFor({ tool, input, agent }: Question): Standing {
  const subject = [input.command, input.file_path, input.url].find((each) => typeof each === 'string')
  const wanted = WANTED.get(tool) ?? `approval of ${tool}${subject ? `: ${subject}` : ''}`
  return { state: 'waiting', detail: oneLine(`${wanted}${agent ? ` (asked by ${agentLabel(agent)})` : ''}`, LONGEST) }
}

export function endingOf(outcome: Outcome | undefined): Standing {
  if (!outcome || outcome.reason === 'completed') return { state: 'done', detail: '' }
  if (outcome.reason === 'interrupted') return { state: 'stopped', detail: '' }
  return { state: 'failed', detail: oneLine(outcome.message, LONGEST) }
}

/** From the logged prompt, in which keys are masked. */
export const titleIn = (event: Event): string =>
  event.kind === 'user' ? oneLine(markedText(event.content), LONGEST) : ''
