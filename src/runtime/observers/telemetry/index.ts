/** OpenTelemetry for one session, on providers of its own: nothing is registered with the process. */
import { type ExportResult, ExportResultCode } from '@opentelemetry/core'
import {
  JsonMetricsSerializer,
  JsonTraceSerializer,
  ProtobufMetricsSerializer,
  ProtobufTraceSerializer,
} from '@opentelemetry/otlp-transformer'
import { resourceFromAttributes } from '@opentelemetry/resources'
import { AggregationTemporality, MeterProvider, PeriodicExportingMetricReader } from '@opentelemetry/sdk-metrics'
import { BatchSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace'
import { version } from '../../../../package.json'
import type { Env } from '../../../core/env'
import type { Keyring } from '../../models/keys'
import { headerVariables, loginsIn } from '../headers'
import type { Observed, Observer } from '../ports'
import { redactor } from '../redact'
import { contentOf } from './attributes'
import { type Courier, openCourier } from './courier'
import { metersOf } from './meters'
import { parentIn, samplerIn } from './sampling'
import { traceTree } from './tree'
import { type Destination, destinationsOf, tuningOf } from './variables'

/** The courier reports failures itself, so the SDK is always told of success. */
const exporterOf = <Batch>(
  courier: Courier,
  to: Destination,
  format: { serializeRequest(batch: Batch): Uint8Array | undefined },
) => ({
  export: (batch: Batch, done: (result: ExportResult) => void) =>
    void courier.send(to, format.serializeRequest(batch)).then(() => done({ code: ExportResultCode.SUCCESS })),
  forceFlush: async () => {},
  shutdown: async () => {},
})

/** From here on the headers are keys of the session: masked, and withheld from the programs that it starts. */
function guardHeaders(keyring: Keyring, envs: Env[]): void {
  for (const env of envs) {
    for (const name of headerVariables(env)) {
      for (const login of loginsIn(env[name])) keyring.hold(name, login)
      keyring.use([name])
    }
  }
}

/** `inherited` is the environment without the settings, whose headers are no less secret for being replaced. */
export function openTelemetry(
  { env, mask, place, lineup }: Observed,
  inherited: Env,
  warn: (message: string) => void,
): Observer | undefined {
  guardHeaders(lineup.models.keyring, [env, inherited])
  const { traces, metrics } = destinationsOf(env, warn)
  if (!traces && !metrics) return undefined
  const tuning = tuningOf(env, warn)
  const courier = openCourier(warn)
  const resource = resourceFromAttributes({
    'service.name': 'latigo',
    'service.version': version,
    // Each opening counts from zero, so a backend must keep their sums apart.
    'service.instance.id': crypto.randomUUID(),
    ...tuning.resource,
  })
  const batcher =
    traces &&
    new BatchSpanProcessor({
      exporter: exporterOf(courier, traces, traces.isJson ? JsonTraceSerializer : ProtobufTraceSerializer),
      scheduledDelayMillis: tuning.spanDelayMs,
    })
  const reader =
    metrics &&
    new PeriodicExportingMetricReader({
      exporter: {
        ...exporterOf(courier, metrics, metrics.isJson ? JsonMetricsSerializer : ProtobufMetricsSerializer),
        selectAggregationTemporality: () => AggregationTemporality[tuning.isDelta ? 'DELTA' : 'CUMULATIVE'],
      },
      exportIntervalMillis: tuning.metricIntervalMs,
    })
  const tracing = new TracerProvider({
    resource,
    sampler: samplerIn(env, warn),
    spanProcessors: batcher ? [batcher] : [],
  })
  const metering = new MeterProvider({ resource, readers: reader ? [reader] : [] })
  const tree = traceTree(
    {
      tracer: tracing.getTracer('latigo', version),
      meters: metersOf(metering.getMeter('latigo', version)),
      content: contentOf(tuning.hasContent ? redactor(env, mask) : undefined),
      sessionId: place.id,
    },
    parentIn(env, warn),
  )

  let flushing: Promise<void> | undefined
  function flush(): Promise<void> {
    if (flushing) return flushing
    tree.close()
    flushing = courier.finish(Promise.allSettled([tracing.shutdown(), metering.shutdown()]), tuning.exitWaitMs)
    return flushing
  }
  return { name: 'Telemetry', hear: (event) => flushing || tree.hear(event), flush, close: () => void flush() }
}
