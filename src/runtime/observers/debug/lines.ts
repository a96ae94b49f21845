/** Says each event of one agent in a line. */
import { callsOf, markedText, type ToolCall } from '../../../core/content'
import type { Charge } from '../../../core/entry'
import type { Event } from '../../../core/event'
import { count, formatDuration } from '../../../core/text'
import type { Redactor } from '../redact'

export const CATEGORIES = [
  'start',
  'turns',
  'api',
  'permissions',
  'tools',
  'hooks',
  'mcp',
  'compaction',
  'agents',
  'warnings',
] as const
export type Category = (typeof CATEGORIES)[number]
export type Line = [Category, string]

const EXCERPT = 500

const bill = ({ model, usage, cost, cacheMiss }: Charge): string =>
  [
    `${model}: ${usage.input} in, ${usage.output} out, ${usage.cacheRead} cache read, ${usage.cacheWrite} cache write`,
    cost === null ? 'cost unknown' : `$${cost.toFixed(6)}`,
    ...(cacheMiss ? [`cache miss (${cacheMiss.cause})`] : []),
  ].join(', ')

const categoryOf = (tool: string): Category => (tool.startsWith('mcp__') ? 'mcp' : 'tools')

export function narrator(redact: Redactor): (event: Event) => Line[] {
  const calls = new Map<string, ToolCall>()
  const began = new Map<string, number>()
  const excerpt = (text: string) => redact.text(text.trim(), EXCERPT)
  const begin = (key: string) => began.set(key, performance.now())
  function took(key: string): string {
    const start = began.get(key)
    began.delete(key)
    return start === undefined ? '' : ` after ${formatDuration(performance.now() - start)}`
  }

  return (event) => {
    switch (event.kind) {
      case 'turn_start':
        begin('turn')
        return [['turns', `begins${event.command ? `: ${excerpt(event.command)}` : ''}`]]
      case 'turn_end': {
        const { outcome } = event
        return [
          ['turns', `ends${took('turn')}: ${outcome.reason}${'message' in outcome ? `: ${outcome.message}` : ''}`],
        ]
      }
      case 'user':
        return [['turns', `prompt of ${count(markedText(event.content).length, 'character')}`]]
      case 'notice':
        return [['turns', `notice ${event.topic}, ${count(event.text.length, 'character')}`]]
      case 'epoch':
        return [
          ['api', `new prefix for ${event.model}, with ${event.tools.map(({ name }) => name).join(' ') || 'no tools'}`],
        ]
      case 'request':
        begin('request')
        return [['api', `request to ${event.model}`]]
      case 'retry': {
        const { type, status, message } = event.failure
        const next = `retry ${event.attempt} of ${event.maxRetries} in ${formatDuration(event.delayMs)}`
        return [['api', `failed${took('request')} (${type}${status ? `, HTTP ${status}` : ''}), ${next}: ${message}`]]
      }
      case 'assistant':
        for (const call of callsOf(event.parts)) calls.set(call.id, call)
        return [['api', `reply${took('request')} (${event.stop}) from ${bill(event)}`]]
      case 'usage':
        // A child's own line has told of it.
        return event.agent ? [] : [['api', `${event.purpose ?? 'discarded'} reply from ${bill(event)}`]]
      case 'repair':
        return [['api', `history repaired: ${event.reason}`]]
      case 'mode':
        return [['permissions', `the mode is now ${event.mode}`]]
      case 'tool_start': {
        const { tool, callId, decision } = event
        begin(callId)
        return [
          [
            categoryOf(tool),
            `${tool} ${callId} is called with ${redact.json(calls.get(callId)?.input ?? {}, EXCERPT)}`,
          ],
          ['permissions', `${decision.verdict} ${tool} ${callId}: ${decision.reason}`],
        ]
      }
      case 'tool_result': {
        const { callId, isError } = event
        const [tool, output] = [calls.get(callId)?.name ?? 'call', markedText(event.content)]
        calls.delete(callId)
        const told = isError ? excerpt(output) : count(output.length, 'character')
        return [[categoryOf(tool), `${tool} ${callId} ${isError ? 'failed' : 'ended'}${took(callId)}: ${told}`]]
      }
      case 'job_start':
        return [['tools', `job ${event.job.id} begins: ${excerpt(event.job.description)}`]]
      case 'job_end':
        return [['tools', `job ${event.job.id} ${event.status}: ${excerpt(event.summary)}`]]
      case 'hook_start':
        begin(event.hook.id)
        return [['hooks', `${event.hook.name} begins`]]
      case 'hook_end': {
        const streams = (['stdout', 'stderr'] as const).map(
          (name) => event[name] && `, ${name}: ${excerpt(event[name])}`,
        )
        const ending = `${event.outcome}, exit ${event.exitCode ?? 'none'}${streams.join('')}`
        return [['hooks', `${event.hook.name} ends${took(event.hook.id)}: ${ending}`]]
      }
      case 'compacting':
        return [['compaction', 'asking for a summary']]
      case 'compact':
        return [['compaction', `${event.stage} (${event.trigger}): ${event.before} to ${event.after} tokens`]]
      case 'agent_start': {
        const { id, type, callId, description } = event.agent
        return [['agents', `${type} ${id} begins${callId ? ` for ${callId}` : ''}: ${excerpt(description)}`]]
      }
      case 'agent_end': {
        const { agent, status, ms, problem } = event.report
        return [
          ['agents', `${agent.type} ${agent.id} ${status} after ${formatDuration(ms)}${problem ? `: ${problem}` : ''}`],
        ]
      }
      case 'warning':
        return [['warnings', event.message]]
      default:
        return []
    }
  }
}
