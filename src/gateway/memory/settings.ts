import * as z from 'zod/mini'
import { amount } from '../checked'

export const MEMORY_SETTINGS = z.prefault(
  z.strictObject({
    /** A cron line, by the machine's clock. */
    consolidate: z._default(z.union([z.string(), z.literal(false)], 'Write a cron line, or false'), '0 3 * * *'),
    dailyBudgetUsd: amount(0.5),
    archiveAfterDays: amount(60),
  }),
  {},
)
