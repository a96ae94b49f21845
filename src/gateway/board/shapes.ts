/** What the board's routes take and give. The page imports the types, so nothing here may need the runtime. */

import * as z from 'zod/mini'
import { TASK_STATES } from '../../core/board'
import { positive } from '../checked'
import { Answer, Block, Call, Diff } from '../http/shapes'

const text = z.string()
const texts = z.array(text)
const maybe = z.nullable(text)
const state = z.enum(TASK_STATES)
const whole = (least: number, most: number) => z.coerce.number().check(z.gte(least), z.lte(most), z.multipleOf(1))

const Card = z.object({
  id: text,
  repo: text,
  title: text,
  state,
  reason: maybe,
  priority: z.number(),
  attempts: z.int(),
  costUsd: z.number(),
  isUnchecked: z.boolean(),
  changesTests: z.boolean(),
  /** How many tasks it comes after, and how many come after it. */
  follows: z.int(),
  precedes: z.int(),
})

/** `limit` and `offset` count within each state. */
export const ListQuery = z.strictObject({
  repo: z.optional(text),
  state: z.optional(state),
  q: z.optional(text.check(z.maxLength(500))),
  limit: z._default(whole(1, 1000), 20),
  offset: z._default(whole(0, 1e9), 0),
})
export const Listing = z.object({
  repos: texts,
  costUsd: z.number(),
  columns: z.array(z.object({ state, total: z.int(), tasks: z.array(Card) })),
})

export const Task = z.extend(Card, {
  prompt: text,
  check: maybe,
  budgetUsd: z.nullable(z.number()),
  branch: maybe,
  worker: maybe,
  parent: maybe,
  created: text,
  dependencies: z.array(Card),
  dependants: z.array(Card),
  question: z.nullable(z.extend(Call, { id: text })),
  work: z.nullable(
    z.object({
      commit: text,
      summary: text,
      receipt: texts,
      changedTests: texts,
      diffs: z.array(Diff),
      isDiffCut: z.boolean(),
    }),
  ),
  events: z.array(z.object({ attempt: z.int(), state, reason: maybe, worker: maybe, time: text })),
})

export const AttemptQuery = z.strictObject({ attempt: z.optional(whole(1, 1e6)) })
export const Attempt = z.object({ attempt: z.int(), cwd: maybe, blocks: z.array(Block) })

export const Retry = z.strictObject({ budgetUsd: z.optional(positive) })
/** `question` is the id of the one that was seen, so that an answer cannot land on a later one. */
export const TaskAnswer = z.extend(Answer, { question: text })

export type Card = z.output<typeof Card>
export type ListQuery = z.output<typeof ListQuery>
export type Listing = z.output<typeof Listing>
export type Task = z.output<typeof Task>
export type Attempt = z.output<typeof Attempt>
