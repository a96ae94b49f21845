/** What the API takes and gives. The page imports the types, so nothing here may need the runtime. */
import * as z from 'zod/mini'
import type { Event } from '../../core/event'

const time = z.iso.datetime()
const text = z.string()
const texts = z.array(text)
const maybe = z.nullable(text)
const about = <Schema extends z.ZodMiniType>(schema: Schema, description: string) =>
  schema.check(z.describe(description))
const counted = (usual: number, most: number) =>
  z._default(z.coerce.number().check(z.gte(1), z.lte(most), z.multipleOf(1)), usual)

/** The body of every answer from 400 up. */
export const Failure = z.object({ error: text })
export const Done = z.object({})

/** For `POST /sign-in`. The link is `/#ticket=TICKET`. `POST /sign-out` takes nothing. */
export const SignIn = z.strictObject({ ticket: text })

/** `GET /api/me` */
export const Me = z.object({ name: text, scope: z.enum(['read', 'chat', 'approve', 'admin']) })

/** `GET /api/agents`, as an array. */
export const Agent = z.object({ name: text, model: maybe })

/** `GET /api/sessions`, as an array, newest first. A search gives the best first. */
export const SessionsQuery = z.strictObject({ q: z.optional(text.check(z.maxLength(500))), limit: counted(500, 5000) })
export const Session = z.object({
  id: text,
  title: text,
  cwd: maybe,
  agent: about(maybe, 'Null for a session that the gateway has never run.'),
  source: about(text, '`terminal`, `api`, the name of a chat account, or what started it, such as `schedule`.'),
  isOwners: z.boolean(),
  isWorking: z.boolean(),
  updated: time,
  snippets: about(texts, 'What a search matched.'),
})

const Receipt = z.object({
  filesChanged: texts,
  checks: z.array(z.object({ command: text, exitCode: z.nullable(z.int()) })),
  editedAfterLastCheck: z.boolean(),
})

/** `POST /api/sessions/:id/messages` answers 202 with a `Message`, as `GET /api/messages/:id` does with 200. */
export const NewMessage = z.strictObject({
  text,
  key: about(z.optional(text.check(z.minLength(1), z.maxLength(200))), 'Sent again, it gets the first message back.'),
})
export const Message = z.object({
  id: text,
  session: text,
  text,
  state: z.enum(['waiting', 'handed', 'done']),
  result: z.nullable(
    z.object({
      text: about(text, "The agent's last words."),
      outcome: z.object({ reason: text, message: z.optional(text) }),
      receipt: Receipt,
    }),
  ),
})

/** `POST /api/sessions` answers 201. */
export const NewSession = z.strictObject({ agent: z.optional(text), message: z.optional(NewMessage) })
export const Created = z.extend(Session, { message: z.nullable(Message) })

export const Diff = z.object({
  path: text,
  lines: about(texts, 'Unified: each starts with `@@`, `+`, `-` or a space.'),
})
export const Block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('prompt'), number: z.int(), time: text, text }),
  z.object({ type: z.enum(['reply', 'note']), text }),
  z.object({ type: z.literal('receipt'), lines: texts }),
  z.object({
    type: z.literal('call'),
    tool: text,
    subject: text,
    input: text,
    decision: z.optional(z.object({ verdict: z.enum(['allow', 'deny']), reason: text })),
    trouble: about(z.optional(text), 'Such as `denied` or `exit code 1`. It is `no result` while the call runs.'),
    output: z.optional(text),
    diffs: z.optional(z.array(Diff)),
    changed: texts,
  }),
])

/** `GET /api/sessions/:id`. `POST /api/sessions/:id/interrupt` answers `Done`. */
export const Transcript = z.extend(Session, {
  facts: z.array(z.tuple([text, text])),
  blocks: z.array(Block),
  waiting: about(z.array(Message), 'Accepted, and not among the blocks yet.'),
})

/** `POST /api/sessions/:id/undo` and `/redo` give a preview. With its `confirm`, the same request applies it. */
export const Redo = z.strictObject({ confirm: z.optional(text) })
export const Undo = z.extend(Redo, {
  to: about(z.optional(z.int().check(z.gte(1))), 'The number of the prompt to go back before.'),
  only: z.optional(z.enum(['files', 'conversation'])),
  uncertain: about(z.optional(z.boolean()), 'Also reverse changes that may be your own.'),
})
export const Reversal = z.object({
  lines: about(texts, 'What it does, in words.'),
  diffs: z.array(Diff),
  confirm: text,
  isApplied: z.boolean(),
  problems: about(texts, 'What could not be put back.'),
})

/** What a question is about. */
export const Call = z.object({
  tool: text,
  input: z.record(text, z.unknown()),
  cwd: text,
  reason: text,
  diffs: z.array(Diff),
  script: about(maybe, 'The program that the call would run, if its input only names it.'),
})

/** `GET /api/approvals` lists those that are pending. `POST /api/approvals/:id` takes an `Answer`, and gives one back. */
export const Approval = z.extend(Call, {
  id: text,
  session: about(text, "For a task on the board, `task-` and the task's id."),
  state: z.enum(['pending', 'allowed', 'denied', 'expired', 'withdrawn']),
  settledBy: maybe,
  expires: time,
})
export const Answer = z.strictObject({
  verdict: z.enum(['allow', 'deny']),
  message: z.optional(text.check(z.maxLength(10_000))),
})

/** `GET /api/outbox` lists what is undelivered. `POST /api/outbox/:key/retry`, with the key encoded, answers `Done`. */
export const Letter = z.object({
  key: text,
  to: text,
  text,
  state: z.enum(['waiting', 'delivered', 'dead']),
  attempts: z.int(),
  problem: maybe,
  posted: time,
})

/** `GET /api/pairings`, as an array. One with a code is a request, and one without has been approved. */
export const Pairing = z.object({ service: text, account: text, id: text, name: text, code: maybe, time: text })

/** `GET /api/alerts`, as an array, newest first. */
export const Alert = z.object({ text, time })

/** `GET /api/usage`. A day on which nothing was spent is left out. */
export const UsageQuery = z.strictObject({ days: counted(30, 3660) })
const Spent = z.object({
  requests: z.int(),
  tokens: z.object({ input: z.number(), output: z.number(), cacheRead: z.number(), cacheWrite: z.number() }),
  costUsd: z.number(),
  unpriced: about(z.int(), 'Requests with no known price, which are not in the cost.'),
})
export const Usage = z.object({
  from: z.iso.date(),
  to: z.iso.date(),
  total: Spent,
  byDay: z.array(z.extend(Spent, { day: z.iso.date() })),
  byModel: z.array(z.extend(Spent, { model: text })),
  notes: texts,
})

/** `GET /api/health` */
export const Health = z.object({
  isWell: z.boolean(),
  parts: z.array(z.object({ part: text, isWell: z.boolean(), detail: text })),
})

/** The WebSocket is `/api/events`. To catch up, add `?run=RUN&after=SEQ`, from the last `hello` and the last frame. */
export const EventsQuery = z.strictObject({
  session: about(z.optional(text), "Leaves out other sessions' frames."),
  run: z.optional(text),
  after: z.optional(z.coerce.number().check(z.gte(0), z.multipleOf(1))),
})

/** The close code for a credential that no longer holds. After any other, connect again. */
export const SIGNED_OUT = 4401

const frame = <Type extends string, Fields extends z.core.$ZodShape>(type: Type, fields: Fields) =>
  z.object({ type: z.literal(type), seq: z.int(), ...fields })

export const Frame = z.discriminatedUnion('type', [
  frame('hello', { run: text, isCaughtUp: about(z.boolean(), 'If false, frames were missed: load everything anew.') }),
  frame('event', {
    session: text,
    event: z.looseObject({ kind: text }) as z.ZodMiniType as z.ZodMiniType<Event>,
  }),
  frame('accepted', { message: Message }),
  frame('settled', { message: Message }),
  frame('activity', { session: text, isWorking: z.boolean() }),
  frame('approval', { approval: Approval }),
  frame('alert', { text }),
  // `sessions` names its session: it is new, an undo has changed it, or one of its events was too large to send.
  frame('changed', { list: text, session: z.optional(text) }),
])

export type Failure = z.output<typeof Failure>
export type Me = z.output<typeof Me>
export type Agent = z.output<typeof Agent>
export type Session = z.output<typeof Session>
export type NewMessage = z.output<typeof NewMessage>
export type Message = z.output<typeof Message>
export type Created = z.output<typeof Created>
export type Diff = z.output<typeof Diff>
export type Block = z.output<typeof Block>
export type Transcript = z.output<typeof Transcript>
export type Undo = z.output<typeof Undo>
export type Reversal = z.output<typeof Reversal>
export type Call = z.output<typeof Call>
export type Approval = z.output<typeof Approval>
export type Letter = z.output<typeof Letter>
export type Pairing = z.output<typeof Pairing>
export type Alert = z.output<typeof Alert>
export type Usage = z.output<typeof Usage>
export type Health = z.output<typeof Health>
export type Frame = z.output<typeof Frame>
