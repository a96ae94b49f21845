/** Joins the kinds of agent to a session: the list for the model, what each definition brings, and the commands. */
import { notice } from '../../core/entry'
import { withoutRepeats } from '../../core/event'
import type { ExtensionInfo } from '../../core/extension'
import type { Equipment, Extension, Host, Site } from '../extensions/ports'
import type { SlashCommand } from '../slash/command'
import { openDefinitions } from './definitions'
import { startable, typeNotices } from './definitions/listing'
import { roleNotices } from './main-agent'

const statuslineCommand: SlashCommand = {
  names: ['statusline'],
  summary: 'have an agent set up the status line',
  argument: '[wishes]',
  expand: () => ({
    ...notice(
      'command',
      "The user's next message asks for a status line. Hand it to the Agent type statusline-setup, with any wishes in it word for word. If there are none, ask for one like the user's shell prompt.",
    ),
    label: 'what /statusline asks for',
  }),
}

async function equip(host: Host, warn: Host['warn']): Promise<Equipment> {
  const { definition } = host
  const say = (problem: string) => warn(`The agent ${definition?.name}, in ${definition?.source}: ${problem}.`)
  for (const problem of definition?.problems ?? []) say(problem)
  const bringsMore = definition?.skills?.length || definition?.mcpServers || definition?.memory
  const own = bringsMore ? await (await import('./definitions/provisions')).provide(host, definition, say) : {}
  return {
    ...own,
    notices: async (epoch) => [
      ...(host.self ? [] : roleNotices(host)),
      ...typeNotices(host, epoch),
      ...((await own.notices?.(epoch)) ?? []),
    ],
  }
}

export async function openKinds(host: Host): Promise<Extension> {
  const warn = withoutRepeats(host.warn)
  // So that what is broken is said at the start, and the gate knows which files to protect.
  host.definitions.all()
  const agentsCommand: SlashCommand = {
    names: ['agents'],
    summary: 'list the kinds of agent, or show one',
    argument: '[name]',
    answer: async (name) => host.mask.value((await import('./definitions/report')).answer(host, name)),
  }
  return {
    ...(await equip(host, warn)),
    forChild: (child) => equip(child, warn),
    commands: () => [agentsCommand, statuslineCommand],
    report: async () =>
      (await import('./definitions/report')).rowsOf(host.definitions, (kinds) => startable(host, kinds)),
  }
}

export const inspectKinds = async (site: Site): Promise<ExtensionInfo[]> =>
  (await import('./definitions/report')).rowsOf(openDefinitions(site, () => true))
