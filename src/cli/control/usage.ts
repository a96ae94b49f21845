/** `get_usage`: what the session has cost and changed since it was opened. */
import type { JsonObject } from '../../core/content'
import type { Event } from '../../core/event'
import { sum } from '../../core/ledger'
import { diffsIn } from '../../core/view'
import type { Session } from '../../runtime'
import { modelUsage } from '../frames/result'
import { countEvent, newTally } from '../frames/tally'

export interface Meter {
  observe(event: Event): void
  read(session: Session): JsonObject
}

export function openMeter(): Meter {
  const tally = newTally()
  let [added, removed] = [0, 0]
  return {
    observe(event) {
      countEvent(tally, event)
      const inner = event.kind === 'agent_event' ? event.event : event
      if (inner.kind !== 'tool_result' || inner.isError) return
      for (const line of diffsIn(inner.view).flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines))) {
        if (line.startsWith('+')) added++
        if (line.startsWith('-')) removed++
      }
    },
    read: (session) => ({
      session: {
        total_cost_usd: sum(session.ledger.values()).cost,
        total_api_duration_ms: Math.round(tally.apiMs),
        total_duration_ms: Math.round(performance.now()),
        total_lines_added: added,
        total_lines_removed: removed,
        model_usage: modelUsage(session),
      },
      subscription_type: null,
      rate_limits_available: false,
      rate_limits: null,
    }),
  }
}
