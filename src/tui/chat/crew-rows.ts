/** The live rows of children and workflows: one for each child, and a bar for each phase. */
import { type AgentStatus, agentLabel, type WorkflowProgress } from '../../core/agent'
import { phaseCount, spentText } from '../../core/agent-text'
import { count } from '../../core/text'
import { cut, padded } from '../text/layout'
import { type Line, span, widthOf } from '../text/line'
import { elapsed } from './activity'
import type { Viewing } from './calls'
import { type Crew, colourOf } from './crew'

const MOST_ROWS = 12
const BAR_WIDTH = 20
const LEAST_TEXT_WIDTH = 12

interface CrewScene {
  agents: readonly AgentStatus[]
  crew: Pick<Crew, 'workflows' | 'delayOf'>
  viewing: Pick<Viewing, 'shorten'>
}

interface Nested {
  status: AgentStatus
  level: number
}

/** The figures are kept, and the words give way. */
const fitted = (words: Line, figures: Line, width: number): Line =>
  cut([...cut(words, Math.max(width - widthOf(figures), LEAST_TEXT_WIDTH)), ...figures], width)

function childRow({ status, level }: Nested, { crew, viewing }: CrewScene, width: number): Line {
  const { agent, isQueued, action, spent, startedAt } = status
  const tone = colourOf(agent)
  const doing = isQueued ? 'queued' : action ? viewing.shorten(action) : (crew.delayOf(agent.id) ?? 'thinking')
  const figures = [span(` · ${spentText(spent)} · ${elapsed(startedAt)}`, 'dim')]
  const name = [
    span(`${'  '.repeat(level)}${isQueued ? '○' : '●'} `, tone),
    // Under a workflow's bars, the usual type would crowd out the labels.
    ...(agent.workflow && agent.type === 'general-purpose' ? [] : [span(`${agentLabel(agent)} `, tone, 'bold')]),
    span(agent.description),
  ]
  const now = [span(` · ${doing}`, 'dim')]
  const room = width - widthOf(figures)
  const lead = cut(name, Math.max(room - widthOf(now), Math.ceil(room * 0.6), LEAST_TEXT_WIDTH))
  return fitted([...lead, ...now], figures, width)
}

/** With too little room, the phases are shown that lead up to the last which has begun. */
function workflowRows({ name, phases, spent }: WorkflowProgress, width: number, most: number): Line[] {
  const end = Math.max(phases.findLastIndex(({ total }) => total > 0) + 1, most - 1)
  const shown = most > 1 ? phases.slice(end - most + 1, end) : []
  const nameWidth = Math.min(Math.max(...shown.map((phase) => widthOf([span(phase.name)]))), Math.ceil(width / 3))
  const barWidth = Math.min(BAR_WIDTH, Math.ceil(width / 4))
  const bars = shown.map((phase) => {
    const filled = Math.min(Math.floor((barWidth * phase.done) / (phase.total || 1)), barWidth)
    return cut(
      [
        span('  '),
        ...padded(cut([span(phase.name)], nameWidth), nameWidth + 1),
        span('█'.repeat(filled), phase.failed > 0 ? 'warning' : 'success'),
        span(`${'░'.repeat(barWidth - filled)} ${phaseCount(phase)}`, 'dim'),
      ],
      width,
    )
  })
  const title = [span('● ', 'accent'), span('Workflow', 'accent', 'bold'), span(` ${name}`)]
  return [fitted(title, [span(` · ${spentText(spent)}`, 'dim')], width), ...bars]
}

/** Each child under its parent. The bars already count a workflow's agents that are queued. */
function nest(agents: readonly AgentStatus[]): { own: Nested[]; members: Nested[] } {
  const ids = new Set<string | undefined>(agents.map(({ agent }) => agent.id))
  const under = Map.groupBy(agents, ({ agent }) => (ids.has(agent.parent) ? agent.parent : undefined))
  const family = (status: AgentStatus, level: number): Nested[] => [
    { status, level },
    ...(under.get(status.agent.id) ?? []).flatMap((child) => family(child, level + 1)),
  ]
  const roots = under.get(undefined) ?? []
  return {
    own: roots.flatMap((root) => (root.agent.workflow ? [] : family(root, 0))),
    members: roots.flatMap((root) => (root.agent.workflow && !root.isQueued ? family(root, 1) : [])),
  }
}

/** At most `height` rows, however many agents there are. */
export function crewRows(scene: CrewScene, width: number, height: number): Line[] {
  const most = Math.min(height, MOST_ROWS)
  const { own, members } = nest(scene.agents)
  const workflows = scene.crew.workflows()
  const forBars = Math.max(most - Math.min(own.length, most >> 1) - Math.min(members.length, 1), 0)
  const bars = workflows
    .flatMap((workflow) => workflowRows(workflow, width, Math.floor(forBars / workflows.length)))
    .slice(0, forBars)
  const all = [...own, ...members]
  const room = most - bars.length
  const shown = all
    .slice(0, all.length > room ? Math.max(room - 1, 0) : room)
    .map((each) => childRow(each, scene, width))
  const rest = all.length - shown.length
  const more = rest > 0 && room > 0 ? [cut([span(`… ${count(rest, 'more agent')}`, 'dim')], width)] : []
  return [...shown.slice(0, own.length), ...bars, ...shown.slice(own.length), ...more]
}
