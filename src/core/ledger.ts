import type { Charge } from './entry'
import type { Prices, Usage } from './model'

/** What has been spent, by model id. */
export type Ledger = Map<string, Charge>

export const NO_USAGE: Readonly<Usage> = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }

const promptTokens = (usage: Usage): number => usage.input + usage.cacheRead + usage.cacheWrite

export const totalTokens = (usage: Usage): number => promptTokens(usage) + usage.output

export function costOf(usage: Usage, prices: Prices | undefined): number | null {
  if (!prices) return null
  const factor = prices.long && promptTokens(usage) > prices.long.above ? prices.long : { input: 1, output: 1 }
  const prompt = usage.input * prices.input + usage.cacheRead * prices.cacheRead + usage.cacheWrite * prices.cacheWrite
  return (prompt * factor.input + usage.output * prices.output * factor.output) / 1e6
}

/** One unknown cost makes the sum unknown. */
export function sum(charges: Iterable<Charge>): Omit<Charge, 'model'> {
  const usage = { ...NO_USAGE }
  let cost: number | null = 0
  for (const charge of charges) {
    usage.input += charge.usage.input
    usage.output += charge.usage.output
    usage.cacheRead += charge.usage.cacheRead
    usage.cacheWrite += charge.usage.cacheWrite
    cost = cost === null || charge.cost === null ? null : cost + charge.cost
  }
  return { usage, cost }
}

export function record(ledger: Ledger, charge: Charge): void {
  const earlier = ledger.get(charge.model)
  ledger.set(charge.model, { model: charge.model, ...sum(earlier ? [earlier, charge] : [charge]) })
}
