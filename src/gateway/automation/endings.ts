/** Closes a run: its status, its letter, and a pause where another try would fail the same way. */
import type { Outcome } from '../../core/entry'
import { receiptLines } from '../../core/receipt'
import { isBlank } from '../../core/text'
import type { Result } from '../inbox'
import type { Gateway } from '../ports'
import { type Order, pause, type Run } from './runs'

export interface Ending extends Pick<Run, 'status' | 'text'> {
  /** Lines that go under the text. */
  receipt?: string[]
  /** Only the owner can mend it. */
  isLasting?: boolean
}

/** A run's prompt is never a command, so `command_failed` means that its session cannot be run. */
const isLasting = (outcome: Outcome) =>
  outcome.reason === 'command_failed' ||
  (outcome.reason === 'model_error' && ['auth', 'quota', 'not_found'].includes(outcome.failure))

export function endingOf({ text, outcome, ...result }: Result): Ending {
  const receipt = receiptLines(result.receipt)
  if (outcome.reason === 'completed') return { status: 'completed', text, receipt }
  return {
    status: outcome.reason === 'budget' ? 'over_budget' : 'failed',
    text: 'message' in outcome ? outcome.message : 'It was interrupted.',
    receipt,
    isLasting: isLasting(outcome),
  }
}

function letterFor({ order }: Run, { status, text, receipt = [] }: Ending): string {
  const isQuiet = status === 'completed' && text.replace(/^[\s*`]+|[\s*`.!]+$/g, '') === order.quietWord
  if (isQuiet || status === 'skipped') return ''
  // The cause can quote the owner's paths and accounts.
  const stop = `The run of ${order.title} did not finish. ${order.isOwners ? text : 'The owner has been told.'}`
  return [status === 'completed' ? text : stop, ...receipt].join('\n')
}

export function pauseAndTell(
  gateway: Gateway,
  { source, title }: Pick<Order, 'source' | 'title'>,
  cause: string,
): void {
  pause(gateway.store, source, cause)
  gateway.alert(`Paused ${title}. ${cause} When that is mended, run: latigo cron resume ${source}`)
  gateway.bus.tell({ type: 'changed', list: 'schedules' })
}

/** Only the first ending of a run counts. */
export function endRun(gateway: Gateway, run: Run, ending: Ending, now: number): void {
  const { store, outbox, bus, alert } = gateway
  const { id, source, session, order } = run
  const { status, text } = ending
  const letter = letterFor(run, ending)
  const address = isBlank(letter) ? undefined : order.deliverTo
  store.atomically(() => {
    const sql =
      'UPDATE runs SET status = ?, text = ?, delivery = ?, ended = ? WHERE id = ? AND ended IS NULL RETURNING id'
    if (store.query(sql, status, text, address ? 'waiting' : 'none', now, id).length === 0) return
    if (address) outbox.post(id, address, { text: letter, ...(session && { session }) })
    // A job that is skipped every minute must not push its real runs out of the history.
    const skippedEarlier = "DELETE FROM runs WHERE source = ? AND status = 'skipped' AND id != ? RETURNING ended"
    const repeats = status === 'skipped' ? store.query<{ ended: number }>(skippedEarlier, source, id) : []
    const isOldNews = repeats.some(({ ended }) => new Date(ended).toDateString() === new Date(now).toDateString())
    if (ending.isLasting) pauseAndTell(gateway, order, text)
    else if (status !== 'completed' && !isOldNews && !(address && order.isOwners))
      alert(`The run of ${order.title} ${status === 'skipped' ? 'was skipped' : 'did not finish'}. ${text}`)
    bus.tell({ type: 'changed', list: 'schedules' })
  })
}
