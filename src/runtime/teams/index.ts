/** Teams: the main agent leads, and each child that it gives a name is a teammate. The store is opened on first use. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { isTeammate } from '../../agents/team/members'
import { variable } from '../../core/env'
import { messageOf, UserError } from '../../core/errors'
import { latigoHome } from '../../host/app'
import { sendMessage } from '../agents/send-message'
import type { Equipment, Extension, Host } from '../extensions/ports'
import { coordinatorNotices } from './coordinator'
import type { Home, Team } from './team'
import { idleCheck, teamNotices } from './teammate'
import { teamTools, withMail } from './tools'

const LIST_ID = 'CLAUDE_CODE_TASK_LIST_ID'

function homeOf({ env, options, place }: Host): Home {
  const name = variable(env, LIST_ID)?.normalize()
  if (!name) return { name: place.id, folder: join(place.folder, 'team'), isShared: false }
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.-]{0,63}$/u.test(name))
    throw new UserError(
      `${LIST_ID} (or LATIGO_TASK_LIST_ID) must be one word of at most 64 letters, digits, dots, - or _, but it is ${JSON.stringify(name)}.`,
    )
  return { name, folder: join(latigoHome(options.env), 'teams', name), isShared: true }
}

export function openTeams(lead: Host): Extension {
  const home = homeOf(lead)
  let team: Team | undefined
  let hasLooked = false
  let isClosed = false

  async function open(): Promise<Team> {
    const [{ openTeam }, children] = await Promise.all([import('./team'), lead.children()])
    if (isClosed) throw new UserError('The session has ended.')
    team ??= openTeam(lead, children, home)
    return team
  }

  function forChild(host: Host): Equipment {
    const { self } = host
    if (!self?.name || !isTeammate(self)) return {}
    const { name } = self
    // At the limit of depth, it gets no SendMessage with the Agent tool.
    const tools = [sendMessage(host), ...teamTools(host, open)]
    return {
      deferredTools: () => tools,
      wrap: withMail(host, open),
      notices: () => teamNotices(lead, name),
      beforeStop: () => idleCheck(host, name, home.name),
      close: () => team?.settle(name),
    }
  }

  const tools = teamTools(lead, open)
  return {
    deferredTools: () => tools,
    wrap: withMail(lead, open),
    notices: () => coordinatorNotices(lead),
    async ready() {
      const isDue = !hasLooked && (home.isShared || existsSync(home.folder))
      hasLooked = true
      if (isDue) await open().catch((error) => lead.warn(messageOf(error)))
      else if (home.isShared) team?.collect()
    },
    forChild,
    close() {
      isClosed = true
      team?.close()
      team = undefined
    },
  }
}
