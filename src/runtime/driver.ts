/** Runs a session's turns, one at a time, and is the loop's only consumer. */
import { abandon } from '../core/conversation'
import type { Fact, Outcome, TurnEnd } from '../core/entry'
import { messageOf, UserError } from '../core/errors'
import type { Emit, Event } from '../core/event'
import type { Turn } from '../loop/ports'
import { runTurn } from '../loop/turn'
import type { Log } from '../session/log'
import { receiptOf } from '../session/receipt'

export interface Driver {
  /** Queues a fact for the next step. With `startsTurn`, there will be one, even if no turn is running. */
  submit(fact: Fact, startsTurn?: boolean): void
  /** Logs a fact at once, as part of the running turn, behind what jobs have changed so far. */
  record(fact: Fact): void
  /** Stops the turn. Prompts queued before it wait for the next one; a prompt after it starts that one. */
  interrupt(): void
  idle(): Promise<void>
  /** Logs what is still queued, for whoever resumes the session, and takes no more. */
  close(): void
}

interface Parts {
  log: Log
  emit: Emit
  /** Catches up with the world before each step, and returns what is logged ahead of its input. */
  brief(): Promise<Iterable<Fact>>
  /** What background jobs have changed, and is not logged yet. */
  jobChanges(): Fact[]
  createTurn(inputs: Pick<Turn, 'signal' | 'takeInput'>): Turn
}

const internalError = (error: unknown): Outcome => ({
  reason: 'internal_error',
  message:
    error instanceof UserError
      ? error.message
      : `Latigo hit a bug, and the session can be resumed: ${messageOf(error)}`,
})

export function createDriver({ log, emit, brief, jobChanges, createTurn }: Parts): Driver {
  const inbox: Fact[] = []
  let isTurnDue = false
  let isClosed = false
  let hasFailed = false
  let running: Promise<void> | undefined
  let current = new AbortController()
  /** What the running turn has logged. */
  let logged: Fact[] = []

  function publish(event: Event): void {
    if ('parent' in event) logged.push(event)
    emit(event)
  }
  const record = (facts: Iterable<Fact>) => {
    for (const fact of facts) publish(log.append(fact))
  }
  const closeOpenCalls = () => record(log.conversation.open.map(abandon))

  function* queued(): Generator<Fact> {
    // A turn that is already interrupted will not answer a prompt that came after the interrupt.
    if (!current.signal.aborted) isTurnDue = false
    // Each is dropped only once it has been taken, in case the log cannot be written this time.
    for (let fact = inbox[0]; fact; fact = inbox[0]) {
      yield fact
      inbox.shift()
    }
  }

  async function* takeInput(): AsyncGenerator<Fact> {
    yield* await brief()
    yield* queued()
  }

  async function play(): Promise<Outcome> {
    closeOpenCalls() // A turn that could not write its log can have left some.
    const events = runTurn(createTurn({ signal: current.signal, takeInput }))
    for (;;) {
      const next = await events.next()
      if (next.done) return next.value
      publish(next.value)
    }
  }

  async function turn(): Promise<Outcome> {
    current = new AbortController()
    emit({ kind: 'turn_start' })
    const outcome = await play().catch(internalError)
    if (outcome.reason === 'internal_error') current.abort()
    const end = (): TurnEnd => ({ kind: 'turn_end', outcome, receipt: receiptOf(logged) })
    try {
      closeOpenCalls()
      record(jobChanges())
      record([end()])
    } catch {
      // The log cannot be written, and the surfaces must still learn that the turn is over.
      emit({ ...end(), id: crypto.randomUUID(), parent: null, time: new Date().toISOString() })
    }
    logged = []
    return outcome
  }

  async function drain(): Promise<void> {
    while (isTurnDue) {
      const { reason } = await turn()
      hasFailed = reason === 'internal_error'
      if (hasFailed) break
    }
    running = undefined
  }

  return {
    submit(fact, startsTurn = false) {
      if (isClosed) return
      inbox.push(fact)
      if (!startsTurn) return
      isTurnDue = true
      running ??= drain()
    },
    record: (fact) => record([...jobChanges(), fact]),
    interrupt() {
      isTurnDue = false
      current.abort()
    },
    idle: async () => running,
    close() {
      isClosed = true
      isTurnDue = false
      current.abort()
      // After a failure, the log may be what failed, and the turn has said so.
      if (hasFailed || inbox.length === 0) return
      closeOpenCalls()
      record(queued())
    },
  }
}
