/** The team's tools, as the model sees them. What they do is loaded when one is called. */
import * as z from 'zod/mini'
import { isTeammate } from '../../agents/team/members'
import updateDescription from '../../agents/team/task-update.md' with { type: 'text' }
import type { Effect } from '../../core/permission'
import type { Tool } from '../../core/tool'
import { defineTool, nonEmpty, optional } from '../../tools/define'
import type { Host } from '../extensions/ports'
import type { Team } from './team'

type Open = () => Promise<Team>

const effects = (): Effect[] => [{ kind: 'session' }]

export function teamTools(host: Host, open: Open): Tool[] {
  const tasks = () => import('./tasks')
  const extras = { activeForm: optional(z.string(), 'As in "Running tests"'), metadata: optional(z.looseObject({})) }
  return [
    defineTool({
      name: 'ListAgents',
      description: 'Lists the agents that you can reach with SendMessage, and whether each is working or idle.',
      input: () => ({}),
      effects,
      run: async () => (await import('./mail')).listAgents(await open(), host),
    }),
    defineTool({
      name: 'TaskCreate',
      description:
        'Adds a task to the list that you share with your teammates, which are the agents that were given a name.',
      input: () => ({
        subject: nonEmpty(),
        description: z.string().check(z.describe('All that whoever takes it needs to know')),
        ...extras,
      }),
      effects,
      run: async (input, context) => (await tasks()).create(await open(), host, input, context),
    }),
    defineTool({
      name: 'TaskGet',
      description: "Reads one task of the team's list in full.",
      input: () => ({ taskId: nonEmpty() }),
      effects,
      run: async ({ taskId }) => (await tasks()).get(await open(), taskId),
    }),
    defineTool({
      name: 'TaskList',
      description: "Lists the team's tasks, each with its status, its owner and what blocks it.",
      input: () => ({}),
      effects,
      run: async () => (await tasks()).list(await open()),
    }),
    defineTool({
      name: 'TaskUpdate',
      description: updateDescription,
      input: () => ({
        taskId: nonEmpty(),
        status: optional(z.enum(['pending', 'in_progress', 'completed', 'deleted'])),
        owner: optional(z.string(), 'A teammate\'s name, "me", or "" for nobody'),
        subject: optional(z.string()),
        description: optional(z.string()),
        addBlocks: optional(z.array(z.string()), 'Tasks that must wait for this one'),
        addBlockedBy: optional(z.array(z.string()), 'Tasks that this one must wait for'),
        ...extras,
      }),
      effects,
      run: async (input, context) => (await tasks()).update(await open(), host, input, context),
    }),
  ]
}

/** Has SendMessage go by the mailboxes, unless it is for a child outside the team. */
export const withMail =
  (host: Host, open: Open) =>
  (tool: Tool): Tool => {
    if (tool.name !== 'SendMessage') return tool
    const mailing: Tool<{ to: string; message: string }> = {
      ...(tool as Tool<{ to: string; message: string }>),
      async run(input, context) {
        const { to } = input
        const records = (await host.children()).list()
        const child = records.findLast(({ id, name }) => id === to || name === to.normalize())
        const isMate = child && isTeammate(child) && records.findLast(({ name }) => name === child.name) === child
        const isMail = child ? isMate : host.self || /^\*$|@/.test(to)
        return isMail
          ? (await import('./mail')).send(await open(), host, input, context.callId)
          : tool.run(input, context)
      },
    }
    return mailing
  }
