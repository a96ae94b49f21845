/** Workflows, for the main agent alone: the tool, a command for each saved script, and news of runs that were cut off. */
import { existsSync } from 'node:fs'
import { WORKFLOW_TOOL } from '../../../agents/workflow/outcome'
import { AGENT_TOOL } from '../../../core/agent'
import { parseJson } from '../../../core/content'
import { notice } from '../../../core/entry'
import { UserError } from '../../../core/errors'
import type { ExtensionInfo } from '../../../core/extension'
import { isDeniedOutright } from '../../../permissions/decide'
import type { Extension, Host, Site } from '../../extensions/ports'
import type { SlashCommand } from '../../slash/command'
import { openDesk } from './desk'
import { readSaved, rowOf, type Saved, savedWorkflows } from './saved'
import { workflowTool } from './tool'

export const inspectWorkflows = (site: Site): ExtensionInfo[] =>
  savedWorkflows(site)().map((saved) => rowOf(saved, site))

export async function openWorkflows(host: Host): Promise<Extension> {
  const desk = openDesk(host)
  const tools = [workflowTool(desk)]
  const cutOff = existsSync(desk.folder) ? (await import('./overview')).cutOffRuns(desk) : new Map()
  const report = () => desk.saved().map((saved) => rowOf(saved, host))

  function isOffered(tool: string): boolean {
    const { tools: chosen, bare } = host.options
    const isChosen = tool === AGENT_TOOL || (!bare && (chosen?.includes(tool) ?? true))
    return isChosen && host.mayUse(tool) && !isDeniedOutright(host.gate.policy(), tool)
  }

  // The model makes the call, so that hooks, approval, undo and the receipt are those of any other.
  const commandFor = (saved: Saved): SlashCommand => ({
    names: [saved.name, `workflow:${saved.name}`],
    summary: 'run this saved workflow',
    argument: '[args]',
    expand(argument) {
      const missing = [WORKFLOW_TOOL, AGENT_TOOL].find((tool) => !isOffered(tool))
      if (missing)
        throw new UserError(`/${saved.name} needs the ${missing} tool, which a rule or a flag has taken away.`)
      readSaved(saved, host)
      const args = /^[[{]/.test(argument) ? (parseJson(argument) ?? argument) : argument || undefined
      const input = JSON.stringify({ name: saved.name, args })
      return notice(
        'command',
        `The user is starting a saved workflow. Call ${WORKFLOW_TOOL} with exactly ${input}, through CallTool if it is deferred. Then tell them the result.`,
      )
    },
  })

  const overview: SlashCommand = {
    names: ['workflows'],
    summary: "list the saved workflows and this session's runs, or show one run",
    argument: '[run]',
    answer: async (id) => (await import('./overview')).overview(desk, report(), id),
  }

  return {
    deferredTools: () => (host.mayUse(AGENT_TOOL) ? tools : []),
    notices: () => [...cutOff].flatMap(([id, news]) => (desk.attempts.has(id) ? [] : news)),
    commands: () => [overview, ...desk.saved().map(commandFor)],
    report,
    close() {
      for (const { stop } of desk.attempts.values()) stop()
    },
  }
}
