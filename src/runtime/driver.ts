/** Runs an agent's turns, one at a time, and is the loop's only consumer. */
import { textOf } from '../core/content'
import { abandon } from '../core/conversation'
import type { Fact, Outcome, TurnEnd } from '../core/entry'
import { messageOf, UserError } from '../core/errors'
import { type Emit, type Event, warning } from '../core/event'
import type { Receipt } from '../core/receipt'
import type { Turn } from '../loop/ports'
import { runTurn } from '../loop/turn'
import type { Log } from '../session/log'
import { keepForReceipt, receiptOf } from '../session/receipt'

export type Task = (turn: Turn) => AsyncGenerator<Event, Outcome>

/** For something that was queued. */
export interface Ticket {
  isWaiting(): boolean
  /** It left the queue because a hook blocked it, and nothing of it is to take effect. */
  wasRefused(): boolean
  /** Takes it back, unless it is too late. */
  withdraw(): boolean
}

/** Facts that are taken, or taken back, together. */
interface Parcel {
  facts: Fact[]
  startsTurn: boolean
  isTaken?: true
  isScreened?: true
  isRefused?: true
}

interface Errand {
  task: Task
  /** As it was typed. */
  command: string
}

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
  const inbox: Parcel[] = []
  /** Tasks, and the prompts that came after one. */
  const waiting: (Errand | Parcel)[] = []
  /** The prompts that no step has answered yet. */
  const due = new Set<Parcel>()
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

  const promptsIn = ({ facts }: Parcel) => facts.filter((fact) => fact.kind === 'user')
  const isUnscreened = (parcel: Parcel) => !parcel.isScreened && reception.screens() && promptsIn(parcel).length > 0

  /** Drops the prompts that are refused, and returns why. One whose screening was interrupted stays as it is. */
  async function screenInbox(): Promise<string[]> {
    const { signal } = current
    const refusals: string[] = []
    for (let parcel = inbox.find(isUnscreened); parcel && !signal.aborted; parcel = inbox.find(isUnscreened)) {
      parcel.isTaken = true
      const verdict = await reception.screen(textOf(promptsIn(parcel).flatMap(({ content }) => content)), signal)
      if (signal.aborted) break
      parcel.isScreened = true
      if ('facts' in verdict) parcel.facts.push(...verdict.facts)
      else {
        parcel.isRefused = true
        refusals.push(verdict.refusal)
        inbox.splice(inbox.indexOf(parcel), 1)
        due.delete(parcel)
      }
    }
    return refusals
  }

  function* queued(): Generator<Fact> {
    // A turn that is already interrupted will not answer a prompt that came after the interrupt.
    for (const parcel of current.signal.aborted ? [] : due) if (!isUnscreened(parcel)) due.delete(parcel)
    // Each is dropped only once it has been taken, in case the log cannot be written this time.
    for (let parcel = inbox[0]; parcel && !isUnscreened(parcel); parcel = inbox[0]) {
      parcel.isTaken = true
      for (let fact = parcel.facts[0]; fact; fact = parcel.facts[0]) {
        yield fact
        parcel.facts.shift()
      }
      inbox.shift()
    }
  }

  async function* takeInput(): AsyncGenerator<Fact> {
    yield* await brief(current.signal)
    for (const refusal of await screenInbox()) emit(warning(refusal))
    yield* queued()
  }

  /** A turn whose prompts are all refused asks the model nothing. */
  const screenedTurn: Task = async function* (turn) {
    // An empty one has done its job by starting the turn.
    for (const parcel of due) if (parcel.facts.length === 0) due.delete(parcel)
    const refusals = await screenInbox()
    if (turn.signal.aborted && inbox.some(isUnscreened)) return { reason: 'interrupted', during: 'sampling' }
    if (refusals.length > 0 && due.size === 0) return { reason: 'hook_stopped', message: refusals.join('\n') }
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
    // Or the turn could be left with nothing to answer.
    for (const parcel of due) parcel.isTaken = true
    const outcome = await begin(screenedTurn).catch(internalError)
    hasFailed = outcome.reason === 'internal_error'
    if (hasFailed) current.abort()
    // Nothing can follow an open call, so prompts wait with it.
    if (outcome.reason === 'deferred') due.clear()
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
  async function runErrand({ task, command }: Errand): Promise<void> {
    const earlier = deeds.length
    const outcome = await begin(task, command).catch(failedTask)
    if (deeds.slice(earlier).some(({ kind }) => kind === 'changes' || kind === 'child_checks')) conclude(outcome)
    else announce({ kind: 'turn_end', outcome })
  }

  async function drain(): Promise<void> {
    for (hasFailed = false; !hasFailed && due.size + waiting.length > 0; ) {
      const next = due.size > 0 ? undefined : waiting.shift()
      if (!next) await turn()
      else if ('task' in next) await runErrand(next)
      else admit(next)
    }
    running = undefined
  }

  function admit(parcel: Parcel): void {
    inbox.push(parcel)
    if (parcel.startsTurn) due.add(parcel)
  }

  function ticketFor(item: Errand | Parcel): Ticket {
    const queueOf = () => [inbox, waiting].find((queue: typeof waiting) => !('isTaken' in item) && queue.includes(item))
    return {
      isWaiting: () => !!queueOf(),
      wasRefused: () => 'isRefused' in item,
      withdraw() {
        const queue: typeof waiting | undefined = queueOf()
        queue?.splice(queue.indexOf(item), 1)
        if (queue && 'facts' in item) due.delete(item)
        // Prompts that stood only behind it can join the running turn after all.
        for (let next = waiting[0]; next && 'facts' in next; next = waiting[0]) {
          admit(next)
          waiting.shift()
        }
        return !!queue
      },
    }
  }

  /** Each waiting task is still answered, since a surface may be waiting for its end. */
  function interrupt(): void {
    for (const each of waiting) {
      if ('task' in each) each.task = skipped
      else each.startsTurn = false
    }
    due.clear()
    current.abort()
  }

  return {
    submit(fact) {
      if (!isClosed) admit({ facts: [fact], startsTurn: false })
    },
    prompt(facts, wantsTurn) {
      const startsTurn = wantsTurn && !isRetired
      const parcel = { facts: [...facts], startsTurn }
      if (isClosed) return ticketFor(parcel)
      if (waiting.length > 0) waiting.push(parcel)
      else admit(parcel)
      if (startsTurn || due.size > 0) running ??= drain()
      return ticketFor(parcel)
    },
    perform(command, task) {
      const errand = { command, task }
      if (isClosed) return ticketFor(errand)
      waiting.push(errand)
      running ??= drain()
      return ticketFor(errand)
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
      admit({ facts: [], startsTurn: true })
      running ??= drain()
      return true
    },
    isBusy: () => !!running,
    idle: async () => running,
    close() {
      isClosed = true
      interrupt()
      for (const each of waiting.splice(0)) if ('facts' in each) admit(each)
      // After a failure, the log may be what failed, and the turn has said so.
      if (hasFailed || inbox.length === 0) return
      if (isSuspended()) {
        if (inbox.flatMap(promptsIn).length > 0)
          emit(warning('The prompt was not sent, since a call is still deferred.'))
        return
      }
      inbox.splice(0, Infinity, ...inbox.filter((parcel) => !isUnscreened(parcel)))
      closeOpenCalls()
      record(queued())
    },
  }
}
