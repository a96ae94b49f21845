/** The mode in which the main agent only delegates. */
import prompt from '../../agents/team/coordinator.md' with { type: 'text' }
import { TEAM_TOOLS } from '../../agents/team/members'
import { AGENT_TOOL } from '../../core/agent'
import { type Notice, standing } from '../../core/entry'
import { isOn } from '../../core/env'
import type { Host } from '../extensions/ports'

const TOPIC = 'coordinator'

export const COORDINATOR_TOOLS = [
  AGENT_TOOL,
  ...TEAM_TOOLS,
  'TaskStop',
  'Workflow',
  'AskUserQuestion',
  'EnterPlanMode',
  'ExitPlanMode',
]

export const isCoordinator = ({ self, options, env }: Host): boolean =>
  !self && (!!options.isCoordinator || isOn(env, 'CLAUDE_CODE_COORDINATOR_MODE'))

export function coordinatorNotices(host: Host): Notice[] {
  const isLeading = isCoordinator(host)
  if (!isLeading && !host.log.conversation.notices.has(TOPIC)) return []
  const words = isLeading ? prompt.trim() : 'You are no longer a coordinator, and have all your tools again.'
  return [standing(TOPIC, 'coordinator mode', words)]
}
