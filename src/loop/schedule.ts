/** Orders the calls of one reply: reads and child agents side by side, anything else alone, results in call order. */
import { callsOf, type ToolCall } from '../core/content'
import { abandon } from '../core/conversation'
import type { AssistantMessage, Outcome, ToolResult } from '../core/entry'
import { messageOf } from '../core/errors'
import type { Event } from '../core/event'
import { authorize } from './authorize'
import { lostFolder } from './lost-folder'
import { execute, type Finished, type Plan, plan, refuse } from './pipeline'
import type { Recording, Turn } from './ports'

const MAX_PARALLEL = 10

/** Lets reads begin while their reply is still streaming. */
export interface EarlyReads {
  offer(call: ToolCall): void
  /** Forgets them, when the reply has failed. */
  discard(): void
}

export interface Scheduler extends EarlyReads {
  /** Logs exactly one result for each call, whatever happens to it, unless one is deferred. */
  run(reply: AssistantMessage): AsyncGenerator<Event, ToolResult[] | Outcome>
}

interface Running {
  /** Only for a call that was let run. */
  plan?: Plan
  recording?: Recording | undefined
  finished: Finished | Promise<Finished>
}

/** A shell command may only read, but it never starts before its entry is logged. */
const mayStartEarly = (planned: Plan | Finished): planned is Plan =>
  'ruling' in planned &&
  planned.ruling.verdict === 'allow' &&
  planned.ruling.onlyReads &&
  planned.effects.every(({ kind }) => kind === 'read')

const hasEffects = (planned: Plan | Finished | undefined): planned is Plan =>
  !!planned && 'ruling' in planned && !planned.ruling.onlyReads

const onlySpawns = ({ effects }: Plan) =>
  effects.length > 0 && effects.every(({ kind }) => kind === 'spawn' || kind === 'workflow')

const runsAlone = (planned: Plan | Finished | undefined) => hasEffects(planned) && !onlySpawns(planned)

const isCommand = (planned: Plan | undefined) => !!planned?.effects.some(({ kind }) => kind === 'exec')

async function prepared(turn: Turn, planned: Plan | Finished): Promise<Plan | Finished> {
  if ('result' in planned || !planned.tool.prepare || turn.signal.aborted) return planned
  try {
    await planned.tool.prepare(planned.input, turn.toolContext(planned.call.id))
    return planned
  } catch (error) {
    return refuse(planned.call, messageOf(error))
  }
}

const deferral = ({ id, name, input }: ToolCall, by: 'hook' | 'answer'): Outcome => ({
  reason: 'deferred',
  message:
    by === 'hook'
      ? `A hook deferred the ${name} call. Resume the session to try it again.`
      : `The ${name} call waits for an approval.`,
  call: { id, name, input },
})

export function createScheduler(turn: Turn): Scheduler {
  const early = new Map<string, Running & { plan: Plan }>()
  let discarded = new AbortController()
  let onlyReadsSoFar = true

  function offer(call: ToolCall): void {
    if (!onlyReadsSoFar || early.size >= MAX_PARALLEL) return
    const planned = plan(turn, call)
    // A read that follows any other call must see what that call does.
    if (!mayStartEarly(planned) || turn.overseer?.watches(turn, planned)) onlyReadsSoFar = false
    else
      early.set(call.id, {
        plan: planned,
        finished: execute(turn, planned, AbortSignal.any([turn.signal, discarded.signal])),
      })
  }

  function discard(): void {
    onlyReadsSoFar = true
    if (early.size === 0) return
    discarded.abort()
    discarded = new AbortController()
    early.clear()
  }

  /** The call, or the result that it gets if it is not to be tried. */
  function unlessHalted(call: ToolCall, planned: Plan | Finished, halt: string | undefined): Plan | Finished {
    if (turn.signal.aborted) return { result: abandon({ call, started: false }) }
    const obstacle = hasEffects(planned) && (halt ?? lostFolder(turn, call.id)?.obstacle)
    return obstacle ? refuse(call, `Not run: ${obstacle}.`) : planned
  }

  async function* begin(
    call: ToolCall,
    asked: Plan | Finished,
    halt: string | undefined,
    earlier: readonly Running[],
  ): AsyncGenerator<Event, Running | Outcome> {
    let planned = unlessHalted(call, asked, halt)
    if ('ruling' in planned && turn.overseer?.watches(turn, planned)) {
      const overseen = await turn.overseer.before(turn, planned)
      if (overseen === 'deferred') return deferral(planned.call, 'hook')
      // A read may have been rewritten into something that must run alone.
      if (runsAlone(overseen)) await Promise.all(earlier.map(({ finished }) => finished))
      planned = unlessHalted(call, overseen, halt)
      early.delete(call.id)
    }
    if ('result' in planned) return { finished: planned }
    const authorized = await authorize(turn, planned)
    if (authorized === 'deferred') return deferral(planned.call, 'answer')
    if ('result' in authorized) return { finished: authorized }
    const { decision } = authorized
    const outcome = await prepared(turn, authorized.outcome)
    const mayWrite = 'ruling' in outcome && runsAlone(outcome) && !turn.signal.aborted
    const recording = mayWrite ? await turn.record(call.id, outcome.effects, turn.signal) : undefined
    for (const changes of recording?.earlier ?? []) yield turn.append(changes)
    if (turn.signal.aborted && decision.verdict === 'allow')
      return { recording, finished: { result: abandon({ call, started: false }) } }
    const checkpoint = recording && { checkpoint: recording.checkpoint }
    yield turn.append({ kind: 'tool_start', callId: call.id, tool: planned.tool.name, decision, ...checkpoint })
    if ('result' in outcome) return { finished: outcome }
    if (runsAlone(outcome)) turn.sync()
    return early.get(call.id) ?? { plan: outcome, recording, finished: execute(turn, outcome) }
  }

  async function* run(reply: AssistantMessage): AsyncGenerator<Event, ToolResult[] | Outcome> {
    const waiting = callsOf(reply.parts)
    const running: Running[] = []
    const results: ToolResult[] = []
    // Some servers report a plain stop for a reply that they cut; broken arguments give it away.
    const isCut = reply.stop === 'output_cap' || waiting.some((call) => call.malformed)
    let halt = isCut
      ? 'your output was cut off, and nothing with side effects runs from such a reply. Send the call again'
      : undefined
    let suspension: Outcome | undefined

    for (;;) {
      // A call is planned only when its turn comes, since an earlier one may move or relink its paths.
      for (
        let call = waiting[0];
        call && !suspension && running.length < MAX_PARALLEL && !runsAlone(running.at(-1)?.plan);
        call = waiting[0]
      ) {
        const planned = early.get(call.id)?.plan ?? plan(turn, call)
        if (running.length > 0 && runsAlone(planned)) break
        waiting.shift()
        const begun = yield* begin(call, planned, halt, running)
        if ('reason' in begun) suspension = begun
        else running.push(begun)
      }
      const next = running.shift()
      if (!next) return suspension ?? results
      const finished = await next.finished
      // Ahead of the comparison, so that what a formatter does to the file can be undone with the edit.
      const { result: outcome, details } =
        (next.plan && (await turn.overseer?.after(turn, next.plan, finished))) ?? finished
      for (const changes of next.recording?.after() ?? []) yield turn.append(changes)
      if (outcome.isError && isCommand(next.plan)) halt ??= 'an earlier shell command in this reply failed'
      const lost = outcome.state?.cwd ? undefined : lostFolder(turn, outcome.callId)
      halt ??= lost?.obstacle
      const result = lost?.report(outcome) ?? outcome
      results.push(result)
      yield { ...turn.append(result), details }
    }
  }

  return { offer, discard, run }
}
