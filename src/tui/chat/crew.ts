/** The children and workflows of a session, as their events tell: what is printed of them, and what is live. */
import type { AgentInfo, Ending, WorkflowProgress } from '../../core/agent'
import { agentTitle, ENDED, phaseCount, reportFacts, spentText } from '../../core/agent-text'
import type { Event } from '../../core/event'
import { oneLine } from '../../core/text'
import { wrap } from '../text/layout'
import { type Drawing, type Line, span } from '../text/line'
import type { Style } from '../text/theme'

/** The colours that an agent's file can name, as the theme's nearest. */
const COLOURS = new Map<string | undefined, Style>([
  ['red', 'error'],
  ['orange', 'number'],
  ['yellow', 'warning'],
  ['green', 'success'],
  ['cyan', 'code'],
  ['blue', 'name'],
  ['purple', 'keyword'],
  ['pink', 'removed'],
])

const MARKS: Record<Ending, [string, Style]> = {
  completed: ['✓ ', 'success'],
  failed: ['✗ ', 'error'],
  stopped: ['! ', 'warning'],
}

export const colourOf = ({ color }: AgentInfo): Style => COLOURS.get(color?.toLowerCase()) ?? 'accent'

export interface Crew {
  take(event: Event): void
  workflows(): WorkflowProgress[]
  /** What holds up a child that has no call running, if that is not the model. */
  delayOf(id: string): string | undefined
}

const DELAYS: Partial<Record<Event['kind'], string>> = { retry: 'waiting to retry', compacting: 'compacting' }

/** Where there are no live rows, starts are printed as well as ends. */
export function trackCrew(print: (drawing: Drawing) => void, hasLiveRows: boolean): Crew {
  const workflows = new Map<string, WorkflowProgress>()
  /** A workflow's agents and theirs, of which there can be thousands. */
  const unprinted = new Set<string | undefined>()
  const delays = new Map<string, string | undefined>()

  const note = (mark: [string, Style], line: Line) => print((width) => wrap(line, width, [span(...mark)]))
  const start = (title: string) => hasLiveRows || note(['● ', 'accent'], [span(`${title} started`)])
  const end = (title: string, tone: Style, status: Ending, facts: string[]) =>
    note(MARKS[status], [span(title, tone), span(` ${ENDED[status]}`), span(` · ${facts.join(' · ')}`, 'dim')])

  function advance(progress: WorkflowProgress): void {
    const { id, name, phases, spent, ending } = progress
    const [title, earlier] = [`Workflow ${name}`, workflows.get(id)]
    if (!earlier) start(title)
    for (const [at, phase] of phases.entries())
      if (phase.total > 0 && !earlier?.phases[at]?.total) start(`${title}: ${phase.name}`)
    // Copied, since the run may go on counting in the same list.
    workflows.set(id, { ...progress, phases: structuredClone(phases) })
    if (!ending) return
    workflows.delete(id)
    const counts = phases.map((phase) => `${phase.name} ${phaseCount(phase)}`)
    const problem = ending.status === 'failed' ? [oneLine(ending.summary, 200)] : []
    end(title, 'accent', ending.status, [...counts.slice(-8), spentText(spent), ...problem])
  }

  return {
    take(event) {
      if (event.kind === 'workflow') advance(event.progress)
      else if (event.kind === 'agent_event') {
        const { kind } = event.event
        if (kind in DELAYS || kind === 'delta' || kind === 'assistant') delays.set(event.agent.id, DELAYS[kind])
      } else if (event.kind === 'agent_start') {
        const { agent } = event
        if (agent.workflow || unprinted.has(agent.parent)) unprinted.add(agent.id)
        else start(agentTitle(agent))
      } else if (event.kind === 'agent_end') {
        const { agent, status } = event.report
        delays.delete(agent.id)
        if (!unprinted.delete(agent.id)) end(agentTitle(agent), colourOf(agent), status, reportFacts(event.report))
      }
    },
    workflows: () => [...workflows.values()],
    delayOf: (id) => delays.get(id),
  }
}
