/** The keys of `config.json` for work that starts by itself. */

import * as z from 'zod/mini'
import { amount, positive } from '../checked'

const words = z.string().check(z.regex(/\S/, 'It must not be empty'))
const secret = z.string().check(z.minLength(16, 'A secret needs at least 16 characters'))

export const USUAL_BUDGET_USD = 2

const ofRuns = { deliverTo: z.optional(words), dailyBudgetUsd: z.optional(positive) }

const automation = z.strictObject({
  dailyBudgetUsd: amount(USUAL_BUDGET_USD),
  totalDailyBudgetUsd: amount(10),
  tokensPerUsd: z._default(z.number().check(z.gt(0), z.lte(1e12)), 1_000_000),
  inactivitySeconds: amount(1800),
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
    everyMinutes: amount(30),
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
