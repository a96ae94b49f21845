/** Takes the outbox's letters to webhooks. */
import { sendFailure } from '../../core/channel'
import type { Roster } from '../access'
import type { Carrier } from '../ports'
import { runsWhere } from './runs'
import { standardHeaders } from './signatures'

const TIMEOUT_MS = 15_000
const LONGEST_WAIT_SECONDS = 3600
const WORTH_ANOTHER_TRY = [408, 425, 429]

export const webhookCarrier =
  ({ store, config }: Roster): Carrier =>
  async ({ key, address, receipts, body: { text, session } }, onReceipt) => {
    if (!('webhook' in address) || receipts.length > 0) return
    const [run] = runsWhere(store, 'id = ?', key)
    const body = JSON.stringify({ version: 1, id: key, source: run?.source, status: run?.status, session, text })
    const {
      ok,
      status,
      headers,
      body: reply,
    } = await fetch(address.webhook, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'idempotency-key': key,
        ...standardHeaders(key, body, config.automation.signingSecret, Date.now()),
      },
      body,
      // The owner chose this address, and no other.
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    })
    void reply?.cancel().catch(() => {})
    if (ok) return onReceipt(`HTTP ${status}`)
    const seconds = Number(headers.get('retry-after'))
    throw sendFailure(`it answered ${status}${status < 400 ? ', and redirects are not followed' : ''}`, {
      isPermanent: status < 500 && !WORTH_ANOTHER_TRY.includes(status),
      retryAfterMs: seconds > 0 ? Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000 : undefined,
    })
  }
