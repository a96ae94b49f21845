/** The `result` frame: a fold over the events since the last one. */
import { type AgentInfo, agentLabel } from '../../core/agent'
import type { CacheMiss } from '../../core/cache'
import { callsOf, type JsonObject, type ToolCall, textOf } from '../../core/content'
import type { AssistantMessage, Charge, Outcome, TurnEnd } from '../../core/entry'
import type { UserError } from '../../core/errors'
import type { Event } from '../../core/event'
import { NO_USAGE, sum } from '../../core/ledger'
import { NOTHING_DONE, type Receipt } from '../../core/receipt'
import { type Frame, modelName, stopReasonOf, usageShape } from '../../core/shapes'
import type { Session } from '../../runtime'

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

export interface Result extends Frame {
  is_error: boolean
  terminal_reason?: string
  result?: string
  errors?: string[]
  /** What had arrived of a reply that was cut off and never finished. */
  partial_result?: string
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

export function count(tally: Tally, event: Event): void {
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

const failed = (subtype: string, terminal_reason: string, message: string) => ({
  subtype,
  is_error: true,
  terminal_reason,
  errors: [message],
})

/** Scripts rely on an oddity here: a model's error has the subtype `success`, and only `is_error` tells. */
const modelError = (message: string, status?: number) => ({
  subtype: 'success',
  is_error: true,
  terminal_reason: 'api_error',
  api_error_status: status ?? null,
  result: message,
})

const success = (terminal_reason: string) => ({
  subtype: 'success',
  is_error: false,
  terminal_reason,
  api_error_status: null,
})

function verdict(outcome: Outcome, text: string) {
  switch (outcome.reason) {
    case 'completed': {
      const answer =
        'answer' in outcome
          ? { result: JSON.stringify(outcome.answer), structured_output: outcome.answer }
          : { result: outcome.output ?? text }
      return { ...success('completed'), ...answer }
    }
    case 'hook_stopped':
      return { ...success('hook_stopped'), result: outcome.message }
    case 'deferred':
      return { ...success('tool_deferred'), result: outcome.message, deferred_tool_use: outcome.call }
    case 'model_error':
      return modelError(outcome.message, outcome.status)
    case 'interrupted':
      return failed(
        'error_during_execution',
        outcome.during === 'tools' ? 'aborted_tools' : 'aborted_streaming',
        'Interrupted. Use --continue to go on.',
      )
    case 'max_turns':
      return failed('error_max_turns', 'max_turns', outcome.message)
    case 'budget':
      return failed('error_max_budget_usd', 'budget_exhausted', outcome.message)
    case 'bad_structured_output':
      return failed('error_max_structured_output_retries', outcome.reason, outcome.message)
    default:
      return failed('error_during_execution', outcome.reason, outcome.message)
  }
}

export function modelUsage({ ledger, models }: Session): JsonObject {
  const rows = [...ledger.values()].map(({ model: id, usage, cost, searches = 0 }) => {
    const model = models.find((each) => each.id === id)
    const row = {
      inputTokens: usage.input,
      outputTokens: usage.output,
      cacheReadInputTokens: usage.cacheRead,
      cacheCreationInputTokens: usage.cacheWrite,
      webSearchRequests: searches,
      costUSD: cost,
      contextWindow: model?.window ?? null,
      maxOutputTokens: model?.output.usual ?? null,
    }
    return [modelName(id), row]
  })
  return Object.fromEntries(rows)
}

const missShape = ({ cause, tokens, cost }: CacheMiss) => ({ cause, tokens, cost_usd: cost })

const receiptShape = ({ filesChanged, checks, editedAfterLastCheck }: Receipt) => ({
  files_changed: filesChanged,
  checks: checks.map(({ command, exitCode }) => ({ command, exit_code: exitCode })),
  edited_after_last_check: editedAfterLastCheck,
})

/** As in Claude Code, the step that would have brought it is counted all the same. */
const lacksLastReply = (outcome: Outcome) =>
  outcome.reason === 'max_turns' || outcome.reason === 'model_error' || 'answer' in outcome

function stopReason({ reason }: Outcome, { lastReply }: Tally): string | null {
  if (reason === 'deferred') return 'tool_deferred'
  if (reason === 'model_error') return 'stop_sequence'
  return lastReply ? stopReasonOf(lastReply) : null
}

export const resultFrame = (tally: Tally, { outcome, receipt = NOTHING_DONE }: TurnEnd, session: Session): Result => ({
  type: 'result',
  ...verdict(outcome, tally.text),
  ...(outcome.reason !== 'completed' &&
    tally.lastReply?.stop === 'output_cap' &&
    tally.text && { partial_result: tally.text }),
  num_turns: tally.steps + (lacksLastReply(outcome) ? 1 : 0),
  duration_ms: Math.round(performance.now() - (tally.startedAt ?? performance.now())),
  duration_api_ms: Math.round(tally.apiMs),
  stop_reason: stopReason(outcome, tally),
  total_cost_usd: sum(session.ledger.values()).cost,
  usage: usageShape(tally.spent.usage),
  modelUsage: modelUsage(session),
  cache_misses: tally.misses.map(missShape),
  permission_denials: tally.denials,
  receipt: receiptShape(receipt),
})

/** For a run that could not start. */
export const refusalFrame = ({ topic, message }: UserError): Result => ({
  type: 'result',
  ...(topic === 'credentials' ? modelError(message) : failed('error_during_execution', 'not_started', message)),
  num_turns: 0,
  duration_ms: 0,
  duration_api_ms: 0,
  stop_reason: null,
  total_cost_usd: 0,
  usage: usageShape(NO_USAGE),
  modelUsage: {},
  cache_misses: [],
  permission_denials: [],
  receipt: receiptShape(NOTHING_DONE),
})
