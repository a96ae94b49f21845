/** A span for each attempt at a reply. Tokens and cost go on these alone, so a sum over a trace counts each once. */
import { type Attributes, type Span, SpanKind } from '@opentelemetry/api'
import type { AssistantMessage, Charge } from '../../../core/entry'
import type { Event } from '../../../core/event'
import { finishReason, messagePart, modelAttributes, usageAttributes } from './attributes'
import { endSpan, type Lane } from './lane'

interface Attempt {
  span: Span
  model: string
  startedAt: number
  hasChunk?: true
  isDiscarded?: true
}

export function traceRequests({ start, meters, content, agent }: Lane) {
  let attempt: Attempt | undefined
  let retries = 0
  const seconds = ({ startedAt }: Attempt) => (performance.now() - startedAt) / 1000

  function begin(model: string, more: Attributes): Span {
    const about = modelAttributes(model)
    return start(`chat ${about['gen_ai.request.model']}`, { ...about, ...more }, SpanKind.CLIENT)
  }

  function pay(span: Span, charge: Charge, purpose = 'conversation'): void {
    span.setAttributes(usageAttributes(charge))
    meters.charge(charge, { 'gen_ai.agent.name': agent, 'latigo.purpose': purpose })
  }

  function end(error?: string, more: Attributes = {}): void {
    if (!attempt) return
    meters.duration.record(seconds(attempt), {
      ...modelAttributes(attempt.model),
      ...(error && { 'error.type': error }),
    })
    endSpan(attempt.span.setAttributes(more), error)
    attempt = undefined
  }
  /** A fallback, a repair or a compaction follows a failure whose kind no event names. */
  const giveUp = () => end(attempt?.isDiscarded ? 'discarded' : '_OTHER')

  function answered(reply: AssistantMessage): void {
    if (!attempt) return
    const reason = finishReason(reply)
    const message = { role: 'assistant', parts: reply.parts.map(messagePart), finish_reason: reason }
    pay(attempt.span, reply)
    end(undefined, { 'gen_ai.response.finish_reasons': [reason], ...content('gen_ai.output.messages', [message]) })
  }

  /** For a reply that was thrown away, or for a call on the side, such as a summary, of which only the bill is known. */
  function charged(charge: Charge, purpose: string | undefined): void {
    if (attempt && !purpose) {
      attempt.isDiscarded = true
      pay(attempt.span, charge)
      return
    }
    const span = begin(charge.model, { 'latigo.purpose': purpose })
    pay(span, charge, purpose)
    span.end()
  }

  function hear(event: Event): void {
    switch (event.kind) {
      case 'request': {
        giveUp()
        const span = begin(event.model, { 'latigo.retry': retries || undefined })
        attempt = { span, model: event.model, startedAt: performance.now() }
        retries = 0
        break
      }
      case 'delta':
        if (!attempt || attempt.hasChunk) break
        attempt.hasChunk = true
        attempt.span.setAttribute('gen_ai.response.time_to_first_chunk', seconds(attempt))
        break
      case 'retry': {
        const { type, status, message } = event.failure
        retries = event.attempt
        end(type, { 'http.response.status_code': status, ...content('latigo.error.message', message) })
        break
      }
      case 'assistant':
        answered(event)
        break
      case 'usage':
        // Otherwise it is a copy of what a child spent, which its own lane has counted.
        if (!event.agent) charged(event, event.purpose)
        break
      case 'repair':
      case 'compacting':
      case 'compact':
        giveUp()
        break
      case 'turn_end': {
        const { outcome } = event
        retries = 0
        if (outcome.reason === 'model_error') end(outcome.failure, { 'http.response.status_code': outcome.status })
        else end(outcome.reason)
      }
    }
  }

  return { hear, close: () => end('interrupted') }
}
