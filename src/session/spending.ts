/** A session's ledger, as a fold over every branch of its log: what was rewound was still paid for. */
import type { CacheMiss } from '../core/cache'
import { textOf } from '../core/content'
import type { Entry, Purpose } from '../core/entry'
import { isCharge, nothingSpent, type Spent, spend, spendOn } from '../core/ledger'
import { oneLine } from '../core/text'

interface TurnSpending {
  /** Missing for what was spent between turns, as by `/compact`. */
  prompt?: { id: string; text: string }
  /** The agent replied in it, so that without a prompt it was news that began it. */
  hasReply?: true
  spent: Spent
  misses: CacheMiss[]
}

export interface Spending {
  total: Spent
  /** Oldest first. */
  turns: TurnSpending[]
  byModel: Map<string, Spent>
  bySideCall: Map<Purpose | 'discarded', Spent>
  /** By id, each with its own children, in the order of their last requests. One that gave a verdict is a side call. */
  byChild: Map<string, Spent>
}

const PROMPT_LENGTH = 30

const newTurn = (): TurnSpending => ({ spent: nothingSpent(), misses: [] })

export function spendingOf(newestFirst: Iterable<Entry>): Spending {
  const spending: Spending = {
    total: nothingSpent(),
    turns: [],
    byModel: new Map(),
    bySideCall: new Map(),
    byChild: new Map(),
  }
  let turn = newTurn()
  function close(): void {
    if (turn.spent.requests > 0) spending.turns.push(turn)
    turn = newTurn()
  }

  for (const entry of newestFirst) {
    if (entry.kind === 'user') turn.prompt = { id: entry.id, text: oneLine(textOf(entry.content), PROMPT_LENGTH) }
    if (entry.kind === 'user' || entry.kind === 'turn_end') close()
    if (!isCharge(entry)) continue
    spend(spending.total, entry)
    spend(turn.spent, entry)
    spendOn(spending.byModel, entry.model, entry)
    if (entry.kind === 'assistant') turn.hasReply = true
    if (entry.kind === 'usage') {
      if (entry.purpose === 'agent' && entry.agent) spendOn(spending.byChild, entry.agent, entry)
      else spendOn(spending.bySideCall, entry.purpose ?? 'discarded', entry)
    }
    if (entry.cacheMiss) turn.misses.unshift(entry.cacheMiss)
  }
  close()
  spending.turns.reverse()
  spending.byChild = new Map([...spending.byChild].reverse())
  return spending
}
