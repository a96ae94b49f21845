/** A session whose calls come from another program, and take the same path as a model's. */
import { TEAM_TOOLS } from '../agents/team/members'
import { WORKFLOW_TOOL } from '../agents/workflow/outcome'
import { AGENT_TOOL } from '../core/agent'
import { CALL_TOOL, type JsonObject, MONITOR, TOOL_SEARCH, type ToolCall, text, uniqueCallId } from '../core/content'
import { errorResult, type Fact, type Outcome, type ToolResult } from '../core/entry'
import type { Event } from '../core/event'
import { NO_USAGE } from '../core/ledger'
import { APPLY_PATCH } from '../core/patch'
import type { Blobs, ToolSpec } from '../core/tool'
import type { Turn } from '../loop/ports'
import { createScheduler } from '../loop/schedule'
import type { Log } from '../session/log'
import { receiptOf } from '../session/receipt'
import type { Task } from './driver'
import type { Opened } from './embedding'
import type { SessionOptions } from './options'
import type { Session } from './session'

/** These serve Latigo's own model and its conversation. */
const INWARD = [
  TOOL_SEARCH,
  CALL_TOOL,
  APPLY_PATCH,
  'Recall',
  'SessionSearch',
  'TodoWrite',
  AGENT_TOOL,
  WORKFLOW_TOOL,
  MONITOR,
  ...TEAM_TOOLS,
  'EnterWorktree',
  'ExitWorktree',
]

/** Undo goes by prompts. This one holds nothing of the client's, whose words must not pass for the user's. */
const PROMPT: Fact = { kind: 'user', origin: 'owner', content: [text('A call from an MCP client')] }

export interface ToolServer {
  list(): Promise<ToolSpec[]>
  /** Calls run one at a time, in order of arrival. */
  call(name: string, input: JsonObject, signal: AbortSignal): Promise<Pick<ToolResult, 'content' | 'isError'>>
  blobs: Blobs
  close(): Promise<void>
}

type Open = (options: SessionOptions, emit: (event: Event) => void) => Promise<Session>
export type ServeOptions = Omit<
  SessionOptions,
  'session' | 'fallbackModels' | 'limits' | 'systemPrompt' | 'systemPromptFiles' | 'bare'
>

/** Logs the call as a turn of one step, so that undo, the receipt and transcripts need know nothing of clients. */
async function* playCall(turn: Turn, log: Log, name: string, input: JsonObject): AsyncGenerator<Event, Outcome> {
  for await (const fact of turn.takeInput()) yield turn.append(fact)
  yield turn.append(PROMPT)
  const call: ToolCall = { type: 'call', id: uniqueCallId(undefined, () => false), name, input }
  const model = turn.routes[0].model.id
  // Past the turn's own `append`, which would take it for a request that missed the cache.
  const reply = log.append({ kind: 'assistant', model, parts: [call], stop: 'end', usage: NO_USAGE, cost: 0 })
  yield reply
  const results = yield* createScheduler(turn).run(reply)
  if ('reason' in results)
    yield turn.append(errorResult(call.id, 'Permission denied: a hook deferred it, and a client cannot resume a call.'))
  // What hooks said of this call must not wait for the next.
  for await (const fact of turn.takeInput()) yield turn.append(fact)
  return turn.signal.aborted ? { reason: 'interrupted', during: 'tools' } : { reason: 'completed' }
}

export async function openToolServer(
  open: Open,
  options: ServeOptions,
  warn: (message: string) => void,
): Promise<ToolServer> {
  const opened = Promise.withResolvers<Opened>()
  let heard: Event[] = []
  const session = await open(
    {
      ...options,
      session: { from: 'new' },
      fallbackModels: [],
      limits: {},
      systemPrompt: {},
      systemPromptFiles: {},
      bare: false,
      // The client's own `.mcp.json` may name this very command, which would then start itself without end.
      strictMcpConfig: true,
      noSkills: true,
      isHeadless: true,
      needsNoModel: true,
      onOpen: opened.resolve,
    },
    (event) => {
      if (event.kind === 'warning') warn(event.message)
      else if ('parent' in event) heard.push(event)
    },
  )
  const { driver, log } = await opened.promise
  let queue: Promise<unknown> = Promise.resolve()
  let isClosed = false

  /** Not in the driver's queue, where an interrupt for one would drop the others. Returns what the task logged. */
  function perform(task: Task, signal?: AbortSignal): Promise<Event[]> {
    const done = queue.then(async () => {
      if (isClosed || signal?.aborted) return []
      heard = []
      signal?.addEventListener('abort', session.interrupt)
      driver.perform('mcp serve', task)
      await session.idle()
      signal?.removeEventListener('abort', session.interrupt)
      return heard
    })
    queue = done
    return done
  }

  const served = (turn: Turn) => turn.tools.filter(({ name }) => !INWARD.includes(name))

  return {
    blobs: session.blobs,
    async list() {
      let specs: ToolSpec[] = []
      await perform(async function* (turn) {
        const isDenied = (tool: string) =>
          turn.decide({ tool, input: {}, effects: [{ kind: 'session' }] }).verdict === 'deny'
        specs = served(turn).filter(({ name }) => !isDenied(name))
        return { reason: 'completed' }
      })
      return specs
    },

    async call(name, input, signal) {
      const events = await perform(async function* (turn) {
        if (!served(turn).some((tool) => tool.name === name))
          return { reason: 'command_failed', message: `There is no tool named "${name}".` }
        const outcome = yield* playCall(turn, log, name, input)
        const receipt = receiptOf(
          heard.filter((event) => 'parent' in event),
          () => true,
        )
        yield turn.append({ kind: 'turn_end', outcome, receipt })
        return outcome
      }, signal)
      const { outcome } = events.findLast((event) => event.kind === 'turn_end') ?? {}
      const { content, isError } =
        events.findLast((event) => event.kind === 'tool_result') ??
        errorResult('', outcome && 'message' in outcome ? outcome.message : 'This call was not run.')
      // The client has no other way to hear that a job has ended, or what a hook said.
      const news = events.flatMap((event) =>
        event.kind === 'notice' && ['job', 'hook'].includes(event.topic) ? [text(event.text)] : [],
      )
      return { content: [...content, ...news], isError }
    },

    async close() {
      isClosed = true
      session.interrupt()
      await queue
      await session.end('other')
      for (const { id, description } of session.close())
        warn(`Background job ${id} (${description}) was still running, and was stopped.`)
    },
  }
}
