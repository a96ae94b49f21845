/** What the makers of one agent's spans share. */
import {
  type Attributes,
  type Context,
  ROOT_CONTEXT,
  type Span,
  type SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from '@opentelemetry/api'
import type { contentOf } from './attributes'
import type { metersOf } from './meters'

export interface Instruments {
  tracer: Tracer
  meters: ReturnType<typeof metersOf>
  content: ReturnType<typeof contentOf>
  sessionId: string
}

export interface Lane extends Instruments {
  /** The kind of agent, or `latigo` for the main one. */
  agent: string
  /** Under the agent's turn or run. */
  start(name: string, attributes: Attributes, kind?: SpanKind): Span
}

/** Holds only the ids, so a span can be a parent long after it has been sent. */
export const under = (span: Span): Context => trace.setSpanContext(ROOT_CONTEXT, span.spanContext())

/** `error` is a kind, and never a message, which could quote anything. */
export function endSpan(span: Span, error?: string): void {
  if (error) span.setAttribute('error.type', error).setStatus({ code: SpanStatusCode.ERROR })
  span.end()
}
