/** What runs have spent on each day of the gateway's own calendar. */
import type { Charge, Stamp } from '../../core/entry'
import { totalTokens } from '../../core/ledger'
import { formatTokens, localIso } from '../../core/text'
import type { Store } from '../../host/store'
import type { Roster } from '../access'
import type { Order, Run } from './runs'

const dayOf = (time: number | string) => localIso(new Date(time)).slice(0, 10)

/** An entry counts once, however often it is seen. */
export function charge(store: Store, run: Run, { id, time, cost, usage }: Charge & Stamp): void {
  const values = [id, run.source, dayOf(time), cost ?? 0, cost === null ? totalTokens(usage) : 0]
  store.atomically(() => {
    if (store.query('INSERT OR IGNORE INTO run_charges VALUES (?, ?, ?, ?, ?) RETURNING entry', ...values).length > 0)
      store.query('UPDATE runs SET costUsd = costUsd + ? WHERE id = ?', cost, run.id)
  })
}

export const forgetEarlierDays = (store: Store, now: number): void =>
  void store.query('DELETE FROM run_charges WHERE day < ?', dayOf(now))

/** Which budget is used up, if one is. */
export function exhaustion(
  { store, config: { automation } }: Roster,
  order: Pick<Order, 'source' | 'title' | 'dailyBudgetUsd'>,
  now: number,
): string | undefined {
  const sql = 'SELECT source, total(usd) AS usd, total(tokens) AS tokens FROM run_charges WHERE day = ? GROUP BY source'
  const all = store.query<{ source: string; usd: number; tokens: number }>(sql, dayOf(now))
  function against(limit: number, whose: string, rows: typeof all): string | undefined {
    if (rows.reduce((sum, { usd, tokens }) => sum + usd + tokens / automation.tokensPerUsd, 0) < limit) return undefined
    const inTokens = `, or ${formatTokens(limit * automation.tokensPerUsd)} tokens of a model with no known price`
    return `Today's budget for ${whose} ($${limit}${rows.some(({ tokens }) => tokens > 0) ? inTokens : ''}) is used up.`
  }
  const own = all.filter(({ source }) => source === order.source)
  return (
    against(order.dailyBudgetUsd ?? automation.dailyBudgetUsd, order.title, own) ??
    against(automation.totalDailyBudgetUsd, 'all unattended work', all)
  )
}
