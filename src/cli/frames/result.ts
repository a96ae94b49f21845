/** The `result` frame. */
import type { CacheMiss } from '../../core/cache'
import type { JsonObject } from '../../core/content'
import type { Outcome, TurnEnd } from '../../core/entry'
import type { UserError } from '../../core/errors'
import { NO_USAGE, sum } from '../../core/ledger'
import { NOTHING_DONE, type Receipt } from '../../core/receipt'
import { type Frame, modelName, stopReasonOf, usageShape } from '../../core/shapes'
import type { Session } from '../../runtime'
import type { Tally } from './tally'

export interface Result extends Frame {
  is_error: boolean
  terminal_reason?: string
  result?: string
  errors?: string[]
  /** What had arrived of a reply that was cut off and never finished. */
  partial_result?: string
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
