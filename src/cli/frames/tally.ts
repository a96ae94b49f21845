/** What a result reports: a fold over the events since the last one. */
import { type AgentInfo, agentLabel } from '../../core/agent'
import type { CacheMiss } from '../../core/cache'
import { callsOf, type JsonObject, type ToolCall, textOf } from '../../core/content'
import type { AssistantMessage, Charge } from '../../core/entry'
import type { Event } from '../../core/event'
import { sum } from '../../core/ledger'
import { stopReasonOf } from '../../core/shapes'

export interface Tally {
  /** When its first turn began. */
  startedAt: number | undefined
  requestedAt: number | undefined
  apiMs: number
  steps: number
  spent: Omit<Charge, 'model'>
  misses: CacheMiss[]
  lastReply?: AssistantMessage | undefined
  /** The last reply's text, with the cut-off pieces that led up to it. */
  text: string
  denials: JsonObject[]
  /** The latest calls of each running child, by its id. */
  childCalls: Map<string, ToolCall[]>
}

/** A child can outlast a result. */
export const newTally = (earlier?: Tally): Tally => ({
  startedAt: undefined,
  requestedAt: undefined,
  apiMs: 0,
  steps: 0,
  spent: sum([]),
  misses: [],
  text: '',
  denials: [],
  childCalls: earlier?.childCalls ?? new Map(),
})

const REQUEST_BOUNDARIES: Event['kind'][] = ['request', 'retry', 'assistant', 'usage', 'turn_end']

function countDenial(tally: Tally, event: Event, calls: () => ToolCall[], agent?: AgentInfo): void {
  if (event.kind !== 'tool_start' || event.decision.verdict !== 'deny') return
  tally.denials.push({
    tool_name: event.tool,
    tool_use_id: event.callId,
    tool_input: calls().find(({ id }) => id === event.callId)?.input ?? {},
    ...(agent && { agent_id: agent.id, agent_name: agentLabel(agent) }),
  })
}

/** Their charges are not counted here, since those come as the main agent's own entries. */
function countChildren(tally: Tally, event: Event): void {
  if (event.kind === 'agent_event') {
    const { agent, event: inner } = event
    if (inner.kind === 'assistant') tally.childCalls.set(agent.id, callsOf(inner.parts))
    countDenial(tally, inner, () => tally.childCalls.get(agent.id) ?? [], agent)
  } else if (event.kind === 'agent_end') tally.childCalls.delete(event.report.agent.id)
}

export function countEvent(tally: Tally, event: Event): void {
  countChildren(tally, event)
  if (event.kind === 'turn_start') {
    tally.startedAt ??= performance.now()
    tally.lastReply = undefined
    tally.text = ''
  }
  const isRelayed = event.kind === 'usage' && !!event.agent
  if (REQUEST_BOUNDARIES.includes(event.kind) && !isRelayed) {
    tally.apiMs += performance.now() - (tally.requestedAt ?? performance.now())
    tally.requestedAt = event.kind === 'request' ? performance.now() : undefined
  }
  if (event.kind === 'assistant' || event.kind === 'usage') {
    tally.spent = sum([tally.spent, event])
    if (event.cacheMiss) tally.misses.push(event.cacheMiss)
  }
  if (event.kind === 'assistant') {
    const continues =
      tally.lastReply?.stop === 'output_cap' && stopReasonOf({ ...tally.lastReply, stop: 'end' }) === 'end_turn'
    tally.text = (continues ? tally.text : '') + textOf(event.parts, '\n\n')
    tally.lastReply = event
    tally.steps++
  }
  countDenial(tally, event, () => callsOf(tally.lastReply?.parts ?? []))
}
