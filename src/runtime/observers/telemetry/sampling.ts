/** Which traces are kept, and which one a session's turns join. */
import { type Context, createTraceState, isSpanContextValid, ROOT_CONTEXT, trace } from '@opentelemetry/api'
import { ParentBasedSampler, type Sampler, TraceIdRatioBasedSampler } from '@opentelemetry/sdk-trace'
import { type Env, variable } from '../../../core/env'

const TRACEPARENT = /^(?!ff)[\da-f]{2}-([\da-f]{32})-([\da-f]{16})-([\da-f]{2})(-|$)/

export function parentIn(env: Env, warn: (message: string) => void): Context {
  const header = variable(env, 'TRACEPARENT')
  if (!header) return ROOT_CONTEXT
  const [, traceId = '', spanId = '', flags = '0'] = TRACEPARENT.exec(header) ?? []
  const traceState = createTraceState(variable(env, 'TRACESTATE'))
  const parent = { traceId, spanId, traceFlags: Number.parseInt(flags, 16), traceState, isRemote: true }
  if (isSpanContextValid(parent)) return trace.setSpanContext(ROOT_CONTEXT, parent)
  warn('TRACEPARENT is not of the form 00-TRACE-SPAN-FLAGS, so each turn starts a trace of its own.')
  return ROOT_CONTEXT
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
