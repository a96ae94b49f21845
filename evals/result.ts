/** What Latigo's output says about a run. */
import { z } from 'zod'
import { parseJson } from '../src/core/content'
import type { Exit } from './confine'

const Result = z.object({
  type: z.literal('result'),
  terminal_reason: z.string(),
  api_error_status: z.number().nullish(),
  result: z.string().optional(),
  errors: z.array(z.string()).optional(),
  num_turns: z.number(),
  total_cost_usd: z.number().nullable(),
  // Unlike `usage`, this covers every call that was paid for.
  modelUsage: z.record(
    z.string(),
    z.object({
      inputTokens: z.number(),
      outputTokens: z.number(),
      cacheReadInputTokens: z.number(),
      cacheCreationInputTokens: z.number(),
    }),
  ),
})

/** Null is unknown. */
export interface Spending {
  steps: number | null
  /** With those read from the cache or written to it. */
  input_tokens: number | null
  cached_tokens: number | null
  output_tokens: number | null
  cost_usd: number | null
}

export interface AgentRun {
  /** Latigo's `terminal_reason`, `timeout` or `crashed`. */
  ended: string
  /** Set when the run says nothing about the model's skill. */
  error: string | undefined
  spending: Spending
  /** Every frame that Latigo printed. */
  transcript: string
}

const UNKNOWN: Spending = { steps: null, input_tokens: null, cached_tokens: null, output_tokens: null, cost_usd: null }

/** Latigo also counts the step that a limit refused, or whose request failed. */
const repliesIn = ({ num_turns, terminal_reason }: z.infer<typeof Result>) =>
  num_turns - (['max_turns', 'api_error'].includes(terminal_reason) ? 1 : 0)

function spendingOf(result: z.infer<typeof Result>): Spending {
  const rows = Object.values(result.modelUsage)
  const total = (key: keyof (typeof rows)[number]) => rows.reduce((sum, row) => sum + row[key], 0)
  return {
    steps: repliesIn(result),
    input_tokens: total('inputTokens') + total('cacheReadInputTokens') + total('cacheCreationInputTokens'),
    cached_tokens: total('cacheReadInputTokens'),
    output_tokens: total('outputTokens'),
    cost_usd: result.total_cost_usd,
  }
}

function errorOf(result: z.infer<typeof Result>, timedOut: boolean): string | undefined {
  const { terminal_reason: reason, api_error_status: status } = result
  const steps = repliesIn(result)
  if (timedOut) return steps === 0 ? 'The model did not finish one reply in time. Raise --timeout.' : undefined
  // A request that is refused after others were served is the conversation's own doing, such as its length.
  const isOutage = reason === 'api_error' && (steps === 0 || (status !== 400 && status !== 413))
  const isFault = reason === 'not_started' || reason === 'internal_error' || (steps === 0 && reason === 'context_full')
  return isOutage || isFault ? (result.errors?.join(' ') ?? result.result ?? reason) : undefined
}

export function interpret({ code, stdout, stderr, timedOut }: Exit): AgentRun {
  const { data: result } = Result.safeParse([parseJson(stdout)].flat().at(-1))
  if (!result) {
    const error = `Latigo ended with code ${code} and no result. ${stderr.trim().slice(-1000)}`.trim()
    return { ended: timedOut ? 'timeout' : 'crashed', error, spending: UNKNOWN, transcript: stdout }
  }
  const ended = timedOut ? 'timeout' : result.terminal_reason
  return { ended, error: errorOf(result, timedOut), spending: spendingOf(result), transcript: stdout }
}
