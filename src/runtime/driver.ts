/** Runs an agent's turns, one at a time, and is the loop's only consumer. */
import { abandon } from '../core/conversation'
import type { Fact, Outcome, TurnEnd } from '../core/entry'
import { messageOf, UserError } from '../core/errors'
import { type Emit, type Event, warning } from '../core/event'
import type { Receipt } from '../core/receipt'
import type { Turn } from '../loop/ports'
import { runTurn } from '../loop/turn'
import type { Log } from '../session/log'
import { keepForReceipt, receiptOf } from '../session/receipt'
import { createInbox, type Errand, type Ticket } from './inbox'

export type Task = (turn: Turn) => AsyncGenerator<Event, Outcome>

/** Has a say in what enters a turn, and in what is shown of it. */
export interface Reception {
  /** Awaited ahead of each turn and task. */
  ready(signal: AbortSignal): Promise<void>
  /** Whether prompts must go through `screen`. */
  screens(): boolean
  /** `facts` go in behind the prompt. */
  screen(prompt: string, signal: AbortSignal): Promise<{ refusal: string } | { facts: Fact[] }>
  display(event: Event, signal: AbortSignal): Event | Promise<Event | undefined>
}

export interface Driver {
  /** Queues a fact for the next step. */
  submit(fact: Fact): void
  /** The same, but behind any task that is waiting. With `startsTurn`, there will be a step, even if no turn is running. */
  prompt(facts: readonly Fact[], startsTurn: boolean): Ticket
  /** Runs a task once the turn is over. Surfaces see it as a turn, and the log holds only what it appends. */
  perform(command: string, task: Task): Ticket
  /** Logs a fact at once, as part of the running turn, behind what jobs have changed so far. */
  record(fact: Fact): void
  /** Logs what a child spent or did, at once, for the running turn or else the next. */
  adopt(fact: Fact): void
  /** For what has been logged since the last turn ended. */
  lateReceipt(): Receipt
  /** Stops the turn. Prompts queued before it wait for the next one; a prompt after it starts that one. */
  interrupt(): void
  /** The same, and no later prompt starts a turn. */
  retire(): void
  /** Starts a turn for the calls that were deferred. False if there are none. */
  resume(): boolean
  isBusy(): boolean
  idle(): Promise<void>
  /** Logs what is still queued, for whoever resumes the session, and takes no more. */
  close(): void
}

interface Parts {
  log: Log
  emit: Emit
  /** Catches up with the world before each step, and returns what is logged ahead of its input. */
  brief(signal: AbortSignal): Promise<Iterable<Fact>>
  reception: Reception
  /** What background jobs have changed, and is not logged yet. */
  jobChanges(): Fact[]
  /** Whether a changed file belongs in the receipt. */
  isWork(path: string): boolean
  createTurn(inputs: Pick<Turn, 'signal' | 'takeInput'>): Turn
  /** In place of the usual one. */
  loop?: Task | undefined
}

const internalError = (error: unknown): Outcome => ({
  reason: 'internal_error',
  message:
    error instanceof UserError
      ? error.message
      : `Latigo hit a bug, and the session can be resumed: ${messageOf(error)}`,
})

const failedTask = (error: unknown): Outcome =>
  error instanceof UserError ? { reason: 'command_failed', message: error.message } : internalError(error)

const skipped: Task = async function* () {
  yield warning('A command that was waiting was not run.')
  return { reason: 'interrupted', during: 'sampling' }
}

/** For what comes after the close. */
const DROPPED: Ticket = { isWaiting: () => false, wasRefused: () => false, withdraw: () => false }

export function createDriver({
  log,
  emit,
  brief,
  reception,
  jobChanges,
  isWork,
  createTurn,
  loop = runTurn,
}: Parts): Driver {
  const inbox = createInbox(reception)
  let isClosed = false
  let isRetired = false
  let hasFailed = false
  let running: Promise<void> | undefined
  let current = new AbortController()
  let hasLogged = false
  /** What the running turn has changed and checked. */
  let deeds: Fact[] = []

  function publish(event: Event): void {
    if ('parent' in event) {
      hasLogged = true
      keepForReceipt(deeds, event)
    }
    emit(event)
  }
  const record = (facts: Iterable<Fact>) => {
    for (const fact of facts) publish(log.append(fact))
  }
  const closeOpenCalls = () => record(log.conversation.open.map(abandon))
  const isSuspended = () => {
    const { open, isMidTurn } = log.conversation
    return !isMidTurn && open.some(({ isDeferred }) => isDeferred)
  }

  async function* takeInput(): AsyncGenerator<Fact> {
    yield* await brief(current.signal)
    for (const refusal of await inbox.screen(current.signal)) emit(warning(refusal))
    yield* inbox.take(current.signal)
  }

  /** A turn whose prompts are all refused asks the model nothing. */
  const screenedTurn: Task = async function* (turn) {
    inbox.dropEmpty()
    const refusals = await inbox.screen(turn.signal)
    if (turn.signal.aborted && inbox.hasUnscreened()) return { reason: 'interrupted', during: 'sampling' }
    if (refusals.length > 0 && !inbox.isDue()) return { reason: 'hook_stopped', message: refusals.join('\n') }
    yield* refusals.map(warning)
    return yield* loop(turn)
  }

  async function play(task: Task): Promise<Outcome> {
    const { signal } = current
    // A turn that could not write its log can have left some.
    if (task !== screenedTurn || !isSuspended()) closeOpenCalls()
    const turn = createTurn({ signal, takeInput })
    await reception.ready(signal)
    const events = task(turn)
    for (;;) {
      const next = await events.next()
      if (next.done) return next.value
      const shown = await reception.display(next.value, signal)
      if (shown) publish(shown)
    }
  }

  /** For an end that is not in the log, and that the surfaces must learn of all the same. */
  const announce = (end: TurnEnd) =>
    emit({ ...end, id: crypto.randomUUID(), parent: null, time: new Date().toISOString() })

  function begin(task: Task, command?: string): Promise<Outcome> {
    current = new AbortController()
    emit({ kind: 'turn_start', ...(command && { command }) })
    return play(task)
  }

  async function turn(): Promise<void> {
    const outcome = await begin(screenedTurn).catch(internalError)
    hasFailed = outcome.reason === 'internal_error'
    if (hasFailed) current.abort()
    // Nothing can follow an open call, so prompts wait with it.
    if (outcome.reason === 'deferred') inbox.postpone()
    // A refused prompt leaves no trace.
    if (outcome.reason === 'hook_stopped' && !hasLogged) return announce({ kind: 'turn_end', outcome })
    conclude(outcome)
  }

  function conclude(outcome: Outcome): void {
    const end = (): TurnEnd => ({ kind: 'turn_end', outcome, receipt: receiptOf(deeds, isWork) })
    try {
      if (outcome.reason !== 'deferred') closeOpenCalls()
      record(jobChanges())
      record([end()])
    } catch {
      announce(end())
    }
    deeds = []
    hasLogged = false
  }

  /** One that has had an agent change or check something owes a receipt, as a turn does. */
  async function runErrand({ task, command, isCancelled }: Errand): Promise<void> {
    const earlier = deeds.length
    const outcome = await begin(isCancelled ? skipped : task, command).catch(failedTask)
    if (deeds.slice(earlier).some(({ kind }) => kind === 'changes' || kind === 'child_checks')) conclude(outcome)
    else announce({ kind: 'turn_end', outcome })
  }

  async function drain(): Promise<void> {
    for (hasFailed = false; !hasFailed; ) {
      const next = inbox.next()
      if (!next) break
      await (next === 'turn' ? turn() : runErrand(next))
    }
    running = undefined
  }

  function interrupt(): void {
    inbox.cancel()
    current.abort()
  }

  return {
    submit(fact) {
      if (!isClosed) inbox.post([fact], false)
    },
    prompt(facts, wantsTurn) {
      if (isClosed) return DROPPED
      const startsTurn = wantsTurn && !isRetired
      const ticket = inbox.enqueue(facts, startsTurn)
      if (startsTurn || inbox.isDue()) running ??= drain()
      return ticket
    },
    perform(command, task) {
      if (isClosed) return DROPPED
      const ticket = inbox.enqueueErrand({ command, task })
      running ??= drain()
      return ticket
    },
    record: (fact) => record([...jobChanges(), fact]),
    adopt: (fact) => record([fact]),
    lateReceipt: () => receiptOf(deeds, isWork),
    interrupt,
    retire() {
      isRetired = true
      interrupt()
    },
    resume() {
      if (!isSuspended() || isClosed) return false
      inbox.post([], true)
      running ??= drain()
      return true
    },
    isBusy: () => !!running,
    idle: async () => running,
    close() {
      isClosed = true
      interrupt()
      const { all, sendable } = inbox.clear()
      // After a failure, the log may be what failed, and the turn has said so.
      if (hasFailed || all.length === 0) return
      if (isSuspended()) {
        if (all.some(({ kind }) => kind === 'user'))
          emit(warning('The prompt was not sent, since a call is still deferred.'))
        return
      }
      closeOpenCalls()
      record(sendable)
    },
  }
}
