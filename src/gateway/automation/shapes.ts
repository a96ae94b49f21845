/** What the schedules' routes take and give. The page imports the types, so nothing here may need the runtime. */
import * as z from 'zod/mini'
import { positive } from '../checked'

const STATUSES = ['queued', 'running', 'completed', 'failed', 'over_budget', 'timed_out', 'skipped'] as const

const text = z.string()
const textOrNull = z.nullable(text)

export const RUN = z.object({
  id: text,
  session: textOrNull,
  started: text,
  ended: textOrNull,
  status: z.enum(STATUSES),
  delivery: z.enum(['none', 'waiting', 'delivered', 'dead']),
  costUsd: z.nullable(z.number()),
  text,
})

export const SCHEDULE = z.object({
  id: text,
  name: text,
  cron: text,
  timeZone: text,
  prompt: text,
  agent: text,
  isOwners: z.boolean(),
  isEnabled: z.boolean(),
  /** Why it paused itself. */
  problem: textOrNull,
  next: textOrNull,
  dailyBudgetUsd: z.number(),
  deliverTo: textOrNull,
  lastRun: z.nullable(RUN),
})

export const WISH = z.strictObject({
  cron: text,
  prompt: text,
  name: z.optional(text),
  timeZone: z.optional(text),
  agent: z.optional(text),
  deliverTo: z.optional(text),
  dailyBudgetUsd: z.optional(positive),
  isRecurring: z.optional(z.boolean()),
})

export type ShownRun = z.output<typeof RUN>
export type ShownSchedule = z.output<typeof SCHEDULE>
