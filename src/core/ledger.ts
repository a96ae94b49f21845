/** Sums of tokens and dollars, and their wording. */
import { type CacheMiss, MISS_CAUSES } from './cache'
import { isObject } from './content'
import type { Charge, Fact } from './entry'
import type { Prices, Usage } from './model'
import { formatTokens } from './text'

/** What has been spent, by model id. */
export type Ledger = Map<string, Charge>

export const NO_USAGE: Readonly<Usage> = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }

export const promptTokens = (usage: Usage): number => usage.input + usage.cacheRead + usage.cacheWrite

export const totalTokens = (usage: Usage): number => promptTokens(usage) + usage.output

export function costOf(usage: Usage, prices: Prices | undefined): number | null {
  if (!prices) return null
  const factor = prices.long && promptTokens(usage) > prices.long.above ? prices.long : { input: 1, output: 1 }
  const prompt = usage.input * prices.input + usage.cacheRead * prices.cacheRead + usage.cacheWrite * prices.cacheWrite
  return (prompt * factor.input + usage.output * prices.output * factor.output) / 1e6
}

function addTo(total: Usage, more: Usage): void {
  total.input += more.input
  total.output += more.output
  total.cacheRead += more.cacheRead
  total.cacheWrite += more.cacheWrite
}

/** One unknown cost makes the sum unknown. */
export function sum(charges: Iterable<Omit<Charge, 'model'>>): Omit<Charge, 'model'> {
  const usage = { ...NO_USAGE }
  let cost: number | null = 0
  for (const charge of charges) {
    addTo(usage, charge.usage)
    cost = cost === null || charge.cost === null ? null : cost + charge.cost
  }
  return { usage, cost }
}

export function record(ledger: Ledger, charge: Charge): void {
  const earlier = ledger.get(charge.model)
  const searches = (earlier?.searches ?? 0) + (charge.searches ?? 0)
  ledger.set(charge.model, { model: charge.model, searches, ...sum(earlier ? [earlier, charge] : [charge]) })
}

/** A log's reader lets a reply with damaged counts through, since its words still serve. */
export const isCharge = <F extends Fact>(fact: F): fact is F & Charge =>
  (fact.kind === 'assistant' || fact.kind === 'usage') &&
  typeof fact.model === 'string' &&
  isObject(fact.usage) &&
  [fact.usage.input, fact.usage.output, fact.usage.cacheRead, fact.usage.cacheWrite].every(
    (tokens) => Number.isFinite(tokens) && tokens >= 0,
  )

/** A sum for people, in which an unknown price does not hide the known ones. */
export interface Spent {
  requests: number
  usage: Usage
  knownCost: number
  /** How many of the requests had no known price. */
  unpriced: number
}

export const nothingSpent = (): Spent => ({ requests: 0, usage: { ...NO_USAGE }, knownCost: 0, unpriced: 0 })

export function spend(spent: Spent, { usage, cost }: Charge): void {
  spent.requests++
  addTo(spent.usage, usage)
  if (typeof cost === 'number') spent.knownCost += cost
  else spent.unpriced++
}

export function spendOn<Key>(rows: Map<Key, Spent>, key: Key, charge: Charge): void {
  const spent = rows.get(key) ?? nothingSpent()
  rows.set(key, spent)
  spend(spent, charge)
}

const dollars = (cost: number): string =>
  cost > 0 && cost < 0.0001 ? '<$0.0001' : `$${cost.toFixed(cost < 1 ? 4 : 2)}`

export function costText({ requests, knownCost, unpriced }: Spent): string {
  if (unpriced === 0) return dollars(knownCost)
  return unpriced === requests ? 'unknown' : `${dollars(knownCost)} + unknown`
}

/** The share of the input that came from the cache. Rounded down, so that 100% means all. */
export const hitRate = (usage: Usage): string =>
  `${Math.floor((usage.cacheRead * 1000) / (promptTokens(usage) || 1)) / 10}%`

export function missLine({ cause, tokens, cost }: CacheMiss): string {
  const price = typeof cost === 'number' ? `${dollars(cost)} extra` : 'cost unknown'
  return `${MISS_CAUSES[cause] ?? cause} (${formatTokens(tokens)} tokens, ${price})`
}
