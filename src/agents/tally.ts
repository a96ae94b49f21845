/** A fold over a child's events: what it is doing, and all that its report will hold. */
import type { Report } from '../core/agent'
import { callLabel, callsOf, textOf } from '../core/content'
import type { Outcome } from '../core/entry'
import type { Event } from '../core/event'
import { nothingSpent } from '../core/ledger'
import { joinReceipts, NOTHING_DONE } from '../core/receipt'

const CALLS_KEPT = 5

export interface Tally extends Pick<Report, 'text' | 'spent' | 'toolUses' | 'lastCalls' | 'receipt'> {
  /** The labels of the calls that have no result yet, by id. */
  open: Map<string, string>
  wasCut: boolean
  outcome?: Outcome
}

export const newTally = (): Tally => ({
  text: '',
  spent: nothingSpent(),
  toolUses: 0,
  lastCalls: [],
  receipt: NOTHING_DONE,
  open: new Map(),
  wasCut: false,
})

export function count(tally: Tally, event: Event): void {
  if (event.kind === 'assistant') {
    const [words, calls] = [textOf(event.parts, '\n\n'), callsOf(event.parts)]
    tally.text = tally.wasCut ? tally.text + words : words.trim() ? words : tally.text
    tally.wasCut = event.stop === 'output_cap' && calls.length === 0
    for (const call of calls) tally.open.set(call.id, callLabel(call))
    tally.toolUses += calls.length
    tally.lastCalls = [...tally.lastCalls, ...calls.map((call) => callLabel(call))].slice(-CALLS_KEPT)
  }
  if (event.kind === 'tool_result') tally.open.delete(event.callId)
  if (event.kind === 'turn_end') {
    tally.outcome = event.outcome
    tally.receipt = joinReceipts(tally.receipt, event.receipt ?? NOTHING_DONE)
  }
}

export function endingOf({ outcome }: Tally, isStopped: boolean): Pick<Report, 'status' | 'answer' | 'problem'> {
  if (isStopped || !outcome || outcome.reason === 'interrupted') return { status: 'stopped' }
  if (outcome.reason === 'completed') return { status: 'completed', answer: outcome.answer }
  return { status: 'failed', problem: outcome.message }
}
