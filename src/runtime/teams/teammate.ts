/** What a teammate is told of its team, and what may keep it from going idle. */
import { isTeammate } from '../../agents/team/members'
import prompt from '../../agents/team/teammate.md' with { type: 'text' }
import { type Notice, standing } from '../../core/entry'
import type { StepCheck } from '../../core/step'
import { listOf, oneLine } from '../../core/text'
import { hookNotice } from '../extensions/hooks/scene'
import type { Host } from '../extensions/ports'

const MAX_IDLE_BLOCKS = 8

/** Two notices, so that a newcomer repeats only the short one. */
export async function teamNotices(lead: Host, name: string): Promise<Notice[]> {
  const others = (await lead.children()).list().filter((each) => isTeammate(each) && each.name !== name)
  const names = [...new Map(others.map((each) => [each.name, `${each.name} (${each.type})`])).values()]
  return [
    standing('team', 'the rules of the team', prompt.trim()),
    standing(
      'teammates',
      'the teammates',
      `Your name is ${name}. Other teammates: ${listOf(names, 50) || 'none yet'}.`,
    ),
  ]
}

export function idleCheck(host: Host, teammate_name: string, team_name: string): StepCheck {
  let blocks = 0
  return async ({ signal }) => {
    const { blocked, stop } = await host.fireHooks('TeammateIdle', undefined, { teammate_name, team_name }, signal)
    if (stop) return { reason: 'hook_stopped', message: `A TeammateIdle hook stopped it: ${stop}` }
    if (!blocked) return undefined
    if (blocks++ >= MAX_IDLE_BLOCKS) {
      host.warn(`A TeammateIdle hook has kept ${teammate_name} working ${MAX_IDLE_BLOCKS} times, so it stops here.`)
      return undefined
    }
    host.warn(`A TeammateIdle hook keeps ${teammate_name} working: ${oneLine(blocked, 300)}`)
    return hookNotice('TeammateIdle', `Do not stop yet: ${blocked}`)
  }
}
