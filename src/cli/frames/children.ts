/** The frames of children and workflows. */
import type { AgentInfo, Ending, WorkflowProgress } from '../../core/agent'
import { phaseCount } from '../../core/agent-text'
import { callsOf, type JsonObject, textOf } from '../../core/content'
import type { Event } from '../../core/event'
import { totalTokens } from '../../core/ledger'
import type { Frame } from '../../core/shapes'
import { clip } from '../../core/text'
import type { Session } from '../../runtime'
import { messageFrames, system } from './messages'

const LONGEST_SUMMARY = 30_000

/** A child's turns, compactions and modes would pass for the main agent's. */
const FORWARDED: Event['kind'][] = [
  'user',
  'request',
  'assistant',
  'tool_start',
  'tool_result',
  'progress',
  'job_start',
  'job_end',
]

interface Usage extends JsonObject {
  total_tokens: number
  tool_uses: number
}

/** What is known of a child or a workflow while it runs. */
interface Run {
  startedAt: number
  usage: Usage
}

const newRun = (): Run => ({ startedAt: Date.now(), usage: { total_tokens: 0, tool_uses: 0 } })
const usageOf = ({ usage, startedAt }: Run) => ({ ...usage, duration_ms: Date.now() - startedAt })

const taskOf = ({ id, callId, description, type }: AgentInfo) => ({
  task_id: id,
  tool_use_id: callId,
  description,
  subagent_type: type,
})

const promptFrame = (text: string): Frame => ({
  type: 'user',
  message: { role: 'user', content: [{ type: 'text', text }] },
  parent_tool_use_id: null,
})

function endFrames(task: JsonObject, status: Ending, error: string | undefined, more: JsonObject): Frame[] {
  const patch = { status: status === 'stopped' ? 'killed' : status, end_time: Date.now(), error }
  return [system('task_updated', { ...task, patch }), system('task_notification', { ...task, status, ...more })]
}

export function childFrames(session: Session, withText: boolean): (event: Event) => Frame[] {
  const children = new Map<string, Run & { framesOf(event: Event): Frame[] }>()
  const workflows = new Map<string, Run & { callId: string; summary?: string }>()

  /** A workflow is one task, however many agents it has. */
  const isTask = ({ workflow }: AgentInfo) => !workflow
  const hidden = ({ purpose }: AgentInfo) => purpose && { skip_transcript: true, ambient: true }

  function forwarded(agent: AgentInfo, event: Event, framesOf: (event: Event) => Frame[]): Frame[] {
    // A verdict's agent has no call that its messages could stand under.
    if (!FORWARDED.includes(event.kind) || (agent.purpose && event.kind !== 'tool_start')) return []
    const parent_tool_use_id = agent.callId ?? workflows.get(agent.workflow ?? '')?.callId ?? agent.id
    const shown =
      event.kind === 'assistant' && !withText
        ? { ...event, parts: event.parts.filter(({ type }) => type === 'call') }
        : event
    return (shown.kind === 'user' ? [promptFrame(textOf(shown.content))] : framesOf(shown)).map((frame) => ({
      ...frame,
      agent_id: agent.id,
      ...('parent_tool_use_id' in frame && { parent_tool_use_id, subagent_type: agent.type }),
      ...(frame.subtype === 'task_started' && isTask(agent) && { parent_task_id: agent.id }),
    }))
  }

  function within(agent: AgentInfo, event: Event): Frame[] {
    const child = children.get(agent.id)
    if (!child) return []
    const frames = forwarded(agent, event, child.framesOf)
    if (event.kind === 'assistant' || event.kind === 'usage') child.usage.total_tokens += totalTokens(event.usage)
    if (event.kind !== 'assistant') return frames
    const calls = callsOf(event.parts)
    for (const run of [child, workflows.get(agent.workflow ?? '')]) if (run) run.usage.tool_uses += calls.length
    if (!isTask(agent) || calls.length === 0) return frames
    const progress = { ...taskOf(agent), usage: usageOf(child), last_tool_name: calls.at(-1)?.name }
    return [system('task_progress', progress), ...frames]
  }

  function ofWorkflow({ id, name, callId, phases, spent, ending }: WorkflowProgress): Frame[] {
    const task = { task_id: id, tool_use_id: callId, description: name }
    const known = workflows.get(id)
    const run = known ?? { ...newRun(), callId, summary: '' }
    const frames = known ? [] : [system('task_started', { ...task, task_type: 'local_workflow', workflow_name: name })]
    const summary = phases.map((phase) => `${phase.name} ${phaseCount(phase)}`).join('; ')
    run.usage.total_tokens = totalTokens(spent.usage)
    if (summary !== run.summary) frames.push(system('task_progress', { ...task, usage: usageOf(run), summary, phases }))
    workflows.set(id, { ...run, summary })
    if (!ending) return frames
    workflows.delete(id)
    const error = ending.status === 'failed' ? ending.summary : undefined
    const more = { summary: ending.summary, output_file: ending.journal, usage: usageOf(run) }
    return [...frames, ...endFrames(task, ending.status, error, more)]
  }

  return (event) => {
    switch (event.kind) {
      case 'agent_start': {
        const { agent } = event
        children.set(agent.id, { ...newRun(), framesOf: messageFrames(session, false) })
        const how = { is_backgrounded: agent.isBackground, spawn_depth: agent.depth, parent_task_id: agent.parent }
        const fields = { ...taskOf(agent), task_type: 'local_agent', ...how, ...hidden(agent) }
        return isTask(agent) ? [system('task_started', fields)] : []
      }
      case 'agent_event':
        return within(event.agent, event.event)
      case 'agent_end': {
        const { agent, status, problem, text, spent, toolUses, ms } = event.report
        children.delete(agent.id)
        if (!isTask(agent)) return []
        return endFrames(taskOf(agent), status, problem, {
          summary: clip(problem ?? text, LONGEST_SUMMARY),
          output_file: agent.logPath,
          usage: { total_tokens: totalTokens(spent.usage), tool_uses: toolUses, duration_ms: ms },
          ...hidden(agent),
        })
      }
      case 'workflow':
        return ofWorkflow(event.progress)
      default:
        return []
    }
  }
}
