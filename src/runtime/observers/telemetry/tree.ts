/** A span for each turn of the main agent, and for each run of a child, which hangs under the call that started it. */
import { type Attributes, type Context, type Span, SpanKind } from '@opentelemetry/api'
import type { AgentInfo, Report } from '../../../core/agent'
import type { Outcome } from '../../../core/entry'
import type { Event } from '../../../core/event'
import { messagePart, modelAttributes } from './attributes'
import { traceCalls } from './calls'
import { endSpan, type Instruments, type Lane, under } from './lane'
import { traceRequests } from './requests'

const NO_FAILURE: readonly Outcome['reason'][] = ['completed', 'interrupted', 'deferred']

function traceAgent(instruments: Instruments, agent: string, above: Context) {
  const { tracer, content, sessionId } = instruments
  let span: Span | undefined
  let prompts: object[] = []
  /** Between turns it is still the last one, whose title or hooks come late. */
  let context = above
  const startIn = (parent: Context, name: string, attributes: Attributes, kind = SpanKind.INTERNAL) =>
    tracer.startSpan(name, { kind, attributes: { 'gen_ai.conversation.id': sessionId, ...attributes } }, parent)
  const lane: Lane = { ...instruments, agent, start: (...what) => startIn(context, ...what) }
  const [requests, calls] = [traceRequests(lane), traceCalls(lane)]

  function end(attributes: Attributes, error?: string): void {
    const input = content('gen_ai.input.messages', prompts.length > 0 ? prompts : undefined)
    if (span) endSpan(span.setAttributes({ ...attributes, ...input }), error)
    span = undefined
    prompts = []
  }

  return {
    begin(attributes: Attributes): void {
      const about = { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': agent }
      span = startIn(above, `invoke_agent ${agent}`, { ...about, ...attributes })
      context = under(span)
    },
    hear(event: Event): void {
      requests.hear(event)
      calls.hear(event)
      if (event.kind === 'user') prompts.push({ role: 'user', parts: event.content.map(messagePart) })
      if (event.kind === 'request')
        span?.setAttributes({ ...modelAttributes(event.model), 'gen_ai.operation.name': 'invoke_agent' })
      if (event.kind === 'compact')
        span?.addEvent('latigo.compaction', {
          'latigo.compaction.stage': event.stage,
          'latigo.compaction.trigger': event.trigger,
          'latigo.compaction.tokens_before': event.before,
          'latigo.compaction.tokens_after': event.after,
        })
    },
    end,
    close(attributes: Attributes = {}, error?: string): void {
      requests.close()
      calls.close()
      end(attributes, error)
    },
    contextOf: (callId: string | undefined) => calls.contextOf(callId) ?? context,
  }
}

export function traceTree(instruments: Instruments, root: Context): { hear(event: Event): void; close(): void } {
  const { meters, content } = instruments
  const main = traceAgent(instruments, 'latigo', root)
  const children = new Map<string | undefined, typeof main>()
  /** The call that started each workflow. */
  const workflows = new Map<string | undefined, string>()

  function adopt({ id, type, parent, callId, workflow, isBackground, description }: AgentInfo): void {
    const above = (children.get(parent) ?? main).contextOf(workflows.get(workflow) ?? callId)
    const child = traceAgent(instruments, type, above)
    children.set(id, child)
    child.begin({
      'gen_ai.agent.id': id,
      'latigo.agent.is_background': isBackground,
      ...content('gen_ai.agent.description', description),
    })
  }

  function dismiss({ agent, status, problem }: Report): void {
    const about = { 'latigo.outcome': status, ...content('latigo.error.message', problem) }
    children.get(agent.id)?.close(about, status === 'failed' ? status : undefined)
    children.delete(agent.id)
  }

  function hearMain(event: Event): void {
    if (event.kind === 'turn_start')
      main.begin({ 'latigo.turn.is_command': !!event.command, ...content('latigo.turn.command', event.command) })
    main.hear(event)
    if (event.kind !== 'turn_end') return
    const { outcome } = event
    const message = content('latigo.error.message', 'message' in outcome ? outcome.message : undefined)
    meters.turns.add(1, { 'latigo.outcome': outcome.reason })
    main.end(
      { 'latigo.outcome': outcome.reason, ...message },
      NO_FAILURE.includes(outcome.reason) ? undefined : outcome.reason,
    )
  }

  function hear(event: Event): void {
    const inner = event.kind === 'agent_event' ? event.event : event
    if (inner.kind === 'workflow') workflows.set(inner.progress.id, inner.progress.callId)
    if (event.kind === 'agent_event') children.get(event.agent.id)?.hear(inner)
    else if (event.kind === 'agent_start') adopt(event.agent)
    else if (event.kind === 'agent_end') dismiss(event.report)
    else hearMain(event)
  }

  return {
    hear,
    close() {
      for (const agent of [...children.values(), main]) agent.close({ 'latigo.outcome': 'interrupted' })
    },
  }
}
