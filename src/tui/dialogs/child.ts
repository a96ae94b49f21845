/** Lets every dialog ask for a child. */
import { type AgentInfo, agentLabel } from '../../core/agent'
import { agentTitle } from '../../core/agent-text'
import type { Question } from '../../core/permission'
import { callHeading } from '../chat/calls'
import { colourOf } from '../chat/crew'
import type { App } from '../commands/app'
import { rowsOf, wrap } from '../text/layout'
import { BLANK, type Drawing, span } from '../text/line'

/** Whether the main agent's turn is waiting for it, through however many parents. */
export function holdsUpTurn(agent: AgentInfo, app: App): boolean {
  // The call of a workflow in the background has its result already.
  if (agent.workflow) return app.feed.unfinished().calls.some(([id]) => id === agent.callId)
  if (agent.isBackground) return false
  const parent = app.session.status().agents.find((each) => each.agent.id === agent.parent)
  return !parent || holdsUpTurn(parent.agent, app)
}

/** The same app, but that what it shows of the question has the child's name on it. */
export function askingFor(agent: AgentInfo, { callId, tool, input }: Question, app: App): App {
  const { feed, display, viewing } = app
  const [name, key] = [agentLabel(agent), `${agent.id}:${callId}`]
  const heading: Drawing = (width) => callHeading({ name: tool, input, changes: [] }, 'accent', width, viewing)
  const lead = [span(agentTitle(agent), colourOf(agent), 'bold'), span(' asks:')]
  let isPresented = false

  return {
    ...app,
    feed: {
      ...feed,
      present(_, detail) {
        isPresented = true
        feed.print((width) => [BLANK, ...wrap(lead, width), ...heading(width), ...detail(width)], key)
      },
    },
    display: {
      ...display,
      choose(menu, signal) {
        // Other agents go on printing, and one of their calls must not pass for the one in question.
        const body: Drawing = (width) => [
          ...(isPresented && !feed.endsWith(key) ? heading(width).flatMap((line) => [...rowsOf(line, width)]) : []),
          ...(menu.body?.(width) ?? []),
        ]
        const named = {
          ...menu,
          title: `${isPresented ? name : agentTitle(agent)}: ${menu.title}`,
          body,
          ...(menu.summons && { summons: `${name}: ${menu.summons}` }),
          ...(menu.onCancel && !holdsUpTurn(agent, app) && { onCancel: 'stop this agent' }),
        }
        return display.choose(named, signal)
      },
    },
  }
}
