/** Every frame of `stream-json` but the result. */
import { version } from '../../../package.json'
import { AGENT_TOOL } from '../../core/agent'
import { compactionLine } from '../../core/compaction'
import { type JsonObject, textOf } from '../../core/content'
import type { Event } from '../../core/event'
import { NO_USAGE } from '../../core/ledger'
import type { FailureKind } from '../../core/model'
import { blockShape, ERROR_NAMES, type Frame, frameId, messageShape, modelName, resultShape } from '../../core/shapes'
import type { Session } from '../../runtime'
import { type PartialMessage, partialMessage } from './partial'

export const system = (subtype: string, fields: JsonObject): Frame => ({ type: 'system', subtype, ...fields })

const init = (session: Session): Frame =>
  system('init', {
    cwd: session.cwd,
    model: modelName(session.models[0].id),
    permissionMode: session.mode(),
    // Claude Code lists it here by its older name, which is the one that scripts look for.
    tools: session.toolNames.map((name) => (name === AGENT_TOOL ? 'Task' : name)),
    mcp_servers: session.mcpServers(),
    slash_commands: session.slashCommands.map(({ names }) => names[0]),
    skills: session.slashCommands.flatMap(({ names, isSkill }) => (isSkill ? names.slice(0, 1) : [])),
    agents: session.agentTypes(),
    plugins: session.plugins.map(({ name, root }) => ({ name, path: root })),
    output_style: session.settings().get('outputStyle') ?? 'default',
    apiKeySource: session.keySource ?? 'none',
    claude_code_version: version,
  })

/** Latigo treats a server's own fault as it does an overload, and scripts tell them apart. */
const errorName = (kind: FailureKind, status?: number) =>
  kind === 'overloaded' && status && status >= 500 && status !== 529 ? 'server_error' : ERROR_NAMES[kind]

export function messageFrames(session: Session, withPartials: boolean): (event: Event) => Frame[] {
  let messageId = ''
  /** The size ahead of a compaction's first stage. */
  let sizeBefore: number | undefined
  let partial: PartialMessage | undefined

  return (event) => {
    switch (event.kind) {
      case 'turn_start':
        return [init(session)]
      case 'request':
        messageId = `msg_${crypto.randomUUID().replaceAll('-', '')}`
        partial = withPartials ? partialMessage(messageId, event.model) : undefined
        return withPartials ? [system('status', { status: 'requesting' })] : []
      case 'delta':
        return partial?.add(event) ?? []
      case 'assistant': {
        const frames = event.parts.map((part, index, { length }) => ({
          type: 'assistant',
          uuid: frameId(event.id, length - 1 - index),
          message: messageShape(messageId, event.model, [blockShape(part)], event.usage),
          parent_tool_use_id: null,
        }))
        return partial?.end(event, frames) ?? frames
      }
      case 'tool_start':
        return event.decision.verdict === 'deny'
          ? [
              system('permission_denied', {
                tool_name: event.tool,
                tool_use_id: event.callId,
                message: event.decision.reason,
              }),
            ]
          : []
      case 'tool_result': {
        // Ahead of any request, it closes a call of an earlier run, which this reader never saw.
        if (!messageId) return []
        const message = { role: 'user', content: [resultShape(event, session.blobs)] }
        const tool_use_result = event.isError
          ? `Error: ${textOf(event.content)}`
          : (event.details ?? textOf(event.content))
        return [{ type: 'user', uuid: event.id, message, parent_tool_use_id: null, tool_use_result }]
      }
      case 'progress': {
        const { callId, tool, elapsedMs, tail } = event
        return [
          {
            type: 'tool_progress',
            tool_use_id: callId,
            tool_name: tool,
            parent_tool_use_id: null,
            elapsed_time_seconds: Math.round(elapsedMs / 1000),
            output: tail,
          },
        ]
      }
      case 'retry': {
        const { attempt, maxRetries, delayMs, failure } = event
        return [
          system('api_retry', {
            attempt,
            max_retries: maxRetries,
            retry_delay_ms: delayMs,
            error_status: failure.status ?? null,
            error: errorName(failure.type, failure.status),
          }),
        ]
      }
      case 'compacting':
        return [system('status', { status: 'compacting' })]
      case 'compact': {
        const report = system('informational', { content: compactionLine(event), level: 'info' })
        if (event.stage === 'clear') return [{ type: 'conversation_reset', new_conversation_id: session.id }]
        if (event.stage === 'budget' || event.stage === 'uncompact') return [report]
        sizeBefore ??= event.before
        if (!event.state) return [report]
        const trigger = event.trigger === 'manual' ? 'manual' : 'auto'
        const compact_metadata = { trigger, pre_tokens: sizeBefore, post_tokens: event.after }
        sizeBefore = undefined
        return [report, system('status', { status: null }), system('compact_boundary', { compact_metadata })]
      }
      case 'mode':
        return [system('status', { status: null, permissionMode: event.mode })]
      case 'warning':
        return event.isAside ? [] : [system('informational', { content: event.message, level: 'warning' })]
      case 'job_start':
        return [
          system('task_started', {
            task_id: event.job.id,
            tool_use_id: event.job.callId,
            description: event.job.description,
          }),
        ]
      case 'job_end': {
        const { job, status, summary } = event
        return [
          system('task_notification', {
            task_id: job.id,
            tool_use_id: job.callId,
            description: job.description,
            status,
            summary,
            output_file: job.outputFile,
          }),
        ]
      }
      case 'turn_end': {
        if (event.outcome.reason !== 'model_error') return []
        const { message: text, failure, status } = event.outcome
        // No model said this. These are the marks by which scripts know such a message.
        const message = {
          ...messageShape(messageId, '<synthetic>', [{ type: 'text', text }], NO_USAGE),
          stop_reason: 'stop_sequence',
          stop_sequence: '',
        }
        return [
          { type: 'assistant', uuid: event.id, message, parent_tool_use_id: null, error: errorName(failure, status) },
        ]
      }
      default:
        return []
    }
  }
}
