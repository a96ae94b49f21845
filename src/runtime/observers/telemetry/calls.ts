/** A span for each tool call, with its permission decision, and for each hook. */
import type { Context, Span } from '@opentelemetry/api'
import { callsOf, markedText, type ToolCall } from '../../../core/content'
import type { Event } from '../../../core/event'
import type { Decision } from '../../../core/permission'
import { endSpan, type Lane, under } from './lane'

interface Running {
  span: Span
  tool: string
  verdict: Decision['verdict'] | undefined
}

/** A call that never started has only the model's word for its name, which may be any text. */
const plainName = (name = ''): string => (/^[\w-]{1,64}$/.test(name) ? name : 'unknown')

export function traceCalls({ start, meters, content }: Lane) {
  const asked = new Map<string, ToolCall>()
  const running = new Map<string, Running>()
  const hooks = new Map<string, Span>()
  /** Kept past a call's end, since a workflow starts agents long after that. */
  const contexts = new Map<string | undefined, Context>()

  function begin(callId: string, tool: string, decision?: Decision): Running {
    const span = start(`execute_tool ${tool}`, {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': tool,
      'gen_ai.tool.call.id': callId,
      'gen_ai.tool.type': 'function',
      'latigo.permission.decision': decision?.verdict,
      ...content('latigo.permission.reason', decision?.reason),
      ...content('gen_ai.tool.call.arguments', asked.get(callId)?.input),
    })
    contexts.set(callId, under(span))
    return { span, tool, verdict: decision?.verdict }
  }

  function hear(event: Event): void {
    if (event.kind === 'assistant') for (const call of callsOf(event.parts)) asked.set(call.id, call)
    if (event.kind === 'tool_start') running.set(event.callId, begin(event.callId, event.tool, event.decision))
    if (event.kind === 'tool_result') {
      const { callId } = event
      const { span, tool, verdict } = running.get(callId) ?? begin(callId, plainName(asked.get(callId)?.name))
      const failure = verdict === 'allow' ? 'tool_error' : verdict === 'deny' ? 'denied' : 'not_run'
      const error = event.isError ? failure : undefined
      meters.calls.add(1, {
        'gen_ai.tool.name': tool,
        ...(verdict && { 'latigo.permission.decision': verdict }),
        ...(error && { 'error.type': error }),
      })
      endSpan(span.setAttributes(content('gen_ai.tool.call.result', markedText(event.content))), error)
      running.delete(callId)
      asked.delete(callId)
    }
    // A hook's own name can hold a file's.
    if (event.kind === 'hook_start') hooks.set(event.hook.id, start(`hook ${event.hook.event}`, {}))
    if (event.kind === 'hook_end') {
      const span = hooks.get(event.hook.id)?.setAttributes({ 'process.exit.code': event.exitCode ?? undefined })
      if (span) endSpan(span, event.outcome === 'success' ? undefined : event.outcome)
      hooks.delete(event.hook.id)
    }
  }

  function close(): void {
    for (const { span } of running.values()) endSpan(span, 'interrupted')
    for (const span of hooks.values()) endSpan(span, 'interrupted')
  }

  return { hear, close, contextOf: (callId: string | undefined) => contexts.get(callId) }
}
