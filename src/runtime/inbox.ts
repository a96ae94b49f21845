/** What waits for an agent: facts for its next step, prompts that are due a turn, and tasks for between turns. */
import { textOf } from '../core/content'
import type { Fact } from '../core/entry'
import type { Reception, Task } from './driver'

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

export interface Errand {
  task: Task
  /** As it was typed. */
  command: string
  isCancelled?: true
}

interface Inbox {
  /** For the next step, ahead of any errand. */
  post(facts: readonly Fact[], startsTurn: boolean): void
  /** The same, but behind any errand that is waiting. */
  enqueue(facts: readonly Fact[], startsTurn: boolean): Ticket
  enqueueErrand(errand: Errand): Ticket
  /** What to run now. The prompts that a turn is for can no longer be withdrawn. */
  next(): 'turn' | Errand | undefined
  /** Whether a prompt wants a step, and has had none. */
  isDue(): boolean
  /** For the start of a turn, which is all that a prompt without facts asks for. */
  dropEmpty(): void
  hasUnscreened(): boolean
  /** Drops the prompts that are refused, and returns why. One whose screening was interrupted stays as it is. */
  screen(signal: AbortSignal): Promise<string[]>
  /** The facts for a step, up to the first prompt that is still to be screened. */
  take(signal: AbortSignal): Generator<Fact>
  /** What is due now waits for a later prompt. */
  postpone(): void
  /** So does all that is queued. Errands are only marked, since a surface may be waiting for the end of each. */
  cancel(): void
  /** Empties it. `sendable` leaves out the prompts that were never screened. */
  clear(): { all: Fact[]; sendable: Fact[] }
}

const promptsIn = ({ facts }: Parcel) => facts.filter((fact) => fact.kind === 'user')

export function createInbox(reception: Pick<Reception, 'screens' | 'screen'>): Inbox {
  /** For the next step. */
  const ready: Parcel[] = []
  /** Errands, and the prompts that came after one. */
  const waiting: (Errand | Parcel)[] = []
  /** The prompts that no step has answered yet. */
  const due = new Set<Parcel>()

  const isUnscreened = (parcel: Parcel) => !parcel.isScreened && reception.screens() && promptsIn(parcel).length > 0

  function admit(parcel: Parcel): void {
    ready.push(parcel)
    if (parcel.startsTurn) due.add(parcel)
  }

  function ticketFor(item: Errand | Parcel): Ticket {
    const queueOf = () => [ready, waiting].find((queue: typeof waiting) => !('isTaken' in item) && queue.includes(item))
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

  return {
    post: (facts, startsTurn) => admit({ facts: [...facts], startsTurn }),
    enqueue(facts, startsTurn) {
      const parcel = { facts: [...facts], startsTurn }
      if (waiting.length > 0) waiting.push(parcel)
      else admit(parcel)
      return ticketFor(parcel)
    },
    enqueueErrand(errand) {
      waiting.push(errand)
      return ticketFor(errand)
    },
    next() {
      while (due.size === 0) {
        const first = waiting.shift()
        if (!first || 'task' in first) return first
        admit(first)
      }
      // Or the turn could be left with nothing to answer.
      for (const parcel of due) parcel.isTaken = true
      return 'turn'
    },
    isDue: () => due.size > 0,
    dropEmpty() {
      for (const parcel of due) if (parcel.facts.length === 0) due.delete(parcel)
    },
    hasUnscreened: () => ready.some(isUnscreened),
    async screen(signal) {
      const refusals: string[] = []
      for (let parcel = ready.find(isUnscreened); parcel && !signal.aborted; parcel = ready.find(isUnscreened)) {
        parcel.isTaken = true
        const verdict = await reception.screen(textOf(promptsIn(parcel).flatMap(({ content }) => content)), signal)
        if (signal.aborted) break
        parcel.isScreened = true
        if ('facts' in verdict) parcel.facts.push(...verdict.facts)
        else {
          parcel.isRefused = true
          refusals.push(verdict.refusal)
          ready.splice(ready.indexOf(parcel), 1)
          due.delete(parcel)
        }
      }
      return refusals
    },
    *take(signal) {
      // A turn that is already interrupted will not answer a prompt that came after the interrupt.
      for (const parcel of signal.aborted ? [] : due) if (!isUnscreened(parcel)) due.delete(parcel)
      // Each is dropped only once it has been taken, in case the log cannot be written this time.
      for (let parcel = ready[0]; parcel && !isUnscreened(parcel); parcel = ready[0]) {
        parcel.isTaken = true
        for (let fact = parcel.facts[0]; fact; fact = parcel.facts[0]) {
          yield fact
          parcel.facts.shift()
        }
        ready.shift()
      }
    },
    postpone: () => due.clear(),
    cancel() {
      for (const each of waiting) {
        if ('task' in each) each.isCancelled = true
        else each.startsTurn = false
      }
      due.clear()
    },
    clear() {
      const parcels = [...ready.splice(0), ...waiting.splice(0).filter((each) => 'facts' in each)]
      due.clear()
      return {
        all: parcels.flatMap(({ facts }) => facts),
        // Taken out, since a step may be halfway through them.
        sendable: parcels.flatMap((parcel) => (isUnscreened(parcel) ? [] : parcel.facts.splice(0))),
      }
    },
  }
}
