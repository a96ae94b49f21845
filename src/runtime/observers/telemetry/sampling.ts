/** Which traces are kept, and which one a session's turns join. */
import { type Context, defaultTextMapGetter, ROOT_CONTEXT } from '@opentelemetry/api'
import { W3CTraceContextPropagator } from '@opentelemetry/core'
import { ParentBasedSampler, type Sampler, TraceIdRatioBasedSampler } from '@opentelemetry/sdk-trace'
import { type Env, variable } from '../../../core/env'

export function parentIn(env: Env, warn: (message: string) => void): Context {
  const carrier = { traceparent: variable(env, 'TRACEPARENT'), tracestate: variable(env, 'TRACESTATE') }
  const parent = new W3CTraceContextPropagator().extract(ROOT_CONTEXT, carrier, defaultTextMapGetter)
  if (carrier.traceparent && parent === ROOT_CONTEXT)
    warn('TRACEPARENT is not of the form 00-TRACE-SPAN-FLAGS, so each turn starts a trace of its own.')
  return parent
}

export function samplerIn(env: Env, warn: (message: string) => void): Sampler {
  const name = variable(env, 'OTEL_TRACES_SAMPLER')?.toLowerCase() ?? 'parentbased_always_on'
  const kind = name.replace(/^parentbased_/, '')
  const asked = Number(variable(env, 'OTEL_TRACES_SAMPLER_ARG') ?? 1)
  const ratio = kind === 'always_on' ? 1 : kind === 'always_off' ? 0 : kind === 'traceidratio' ? asked : Number.NaN
  const isValid = ratio >= 0 && ratio <= 1
  if (!isValid)
    warn('OTEL_TRACES_SAMPLER is ignored. Use always_on, always_off, or traceidratio with an argument from 0 to 1.')
  const root = new TraceIdRatioBasedSampler(isValid ? ratio : 1)
  return isValid && kind === name ? root : new ParentBasedSampler({ root })
}
