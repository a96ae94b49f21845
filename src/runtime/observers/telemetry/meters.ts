/** A session's metrics. */
import type { Attributes, Meter } from '@opentelemetry/api'
import type { Charge } from '../../../core/entry'
import { promptTokens } from '../../../core/ledger'
import { modelAttributes } from './attributes'

/** The bounds that the conventions advise. */
const buckets = (first: number, factor: number) => ({
  explicitBucketBoundaries: Array.from({ length: 14 }, (_, step) => first * factor ** step),
})

export function metersOf(meter: Meter) {
  const tokens = meter.createHistogram('gen_ai.client.token.usage', { unit: '{token}', advice: buckets(1, 4) })
  const cached = meter.createCounter('latigo.cache.tokens', { unit: '{token}' })
  const dollars = meter.createCounter('latigo.cost', { unit: 'USD' })
  return {
    duration: meter.createHistogram('gen_ai.client.operation.duration', { unit: 's', advice: buckets(0.01, 2) }),
    turns: meter.createCounter('latigo.turns', { unit: '{turn}' }),
    calls: meter.createCounter('latigo.tool.calls', { unit: '{call}' }),
    charge({ model, usage, cost }: Charge, more: Attributes): void {
      const about = { ...modelAttributes(model), ...more }
      tokens.record(promptTokens(usage), { ...about, 'gen_ai.token.type': 'input' })
      tokens.record(usage.output, { ...about, 'gen_ai.token.type': 'output' })
      cached.add(usage.cacheRead, { ...about, 'latigo.cache.use': 'read' })
      cached.add(usage.cacheWrite, { ...about, 'latigo.cache.use': 'write' })
      if (cost !== null) dollars.add(cost, about)
    },
  }
}
