/** The keys of `config.json` for work that starts by itself. */
import * as z from 'zod/mini'

const words = z.string().check(z.regex(/\S/, 'It must not be empty'))
const upTo = (most: number) => z.number().check(z.gt(0), z.lte(most))
const secret = z.string().check(z.minLength(16, 'A secret needs at least 16 characters'))

export const USUAL_BUDGET_USD = 2
export const dollars = upTo(1_000_000)

const ofRuns = { deliverTo: z.optional(words), dailyBudgetUsd: z.optional(dollars) }

const automation = z.strictObject({
  dailyBudgetUsd: z._default(dollars, USUAL_BUDGET_USD),
  totalDailyBudgetUsd: z._default(dollars, 10),
  tokensPerUsd: z._default(upTo(1e12), 1_000_000),
  inactivitySeconds: z._default(upTo(1_000_000), 1800),
  signingSecret: z.optional(secret),
})

const webhook = z.strictObject({
  secret,
  prompt: words.check(z.maxLength(20_000)),
  agent: z.optional(words),
  ...ofRuns,
})

const heartbeat = z
  .strictObject({
    script: z.optional(words),
    everyMinutes: z._default(upTo(1_000_000), 30),
    proactive: z._default(z.boolean(), false),
    ...ofRuns,
  })
  .check(z.refine(({ script, proactive }) => !!script || proactive, 'It needs a script, or "proactive": true'))

export const AUTOMATION = {
  automation: z.prefault(automation, {}),
  webhooks: z._default(z.record(z.string(), webhook), {}),
  /** By agent. */
  heartbeats: z._default(z.record(z.string(), heartbeat), {}),
}
