/** The EnterWorktree and ExitWorktree tools. */
import * as z from 'zod/mini'
import enterDescription from '../../agents/worktrees/enter.md' with { type: 'text' }
import exitDescription from '../../agents/worktrees/exit.md' with { type: 'text' }
import { whereIs } from '../../agents/worktrees/words'
import type { Worktree } from '../../core/agent'
import { messageOf, UserError } from '../../core/errors'
import { listOf } from '../../core/text'
import type { Tool, ToolOutput } from '../../core/tool'
import { locate, realPath } from '../../host/paths'
import { defineTool, nonEmpty, optional } from '../../tools/define'
import type { Host } from '../extensions/ports'
import { shelfOf } from '../gate/policy'
import type { Whereabouts } from './index'

/** Any other folder would be one that the user has not given the agent. */
async function nameAt({ options, gate }: Host, path: string): Promise<string> {
  const { namesOn, readMade } = await import('../../agents/worktrees/shelf')
  const { shelf } = shelfOf(options.env, gate.start)
  const names = namesOn(shelf)
  const name = names.find((each) => readMade(shelf, each)?.path === realPath(path))
  if (name) return name
  throw new UserError(`${path} is not one of Latigo's worktrees here. Their names: ${listOf(names, 20) || 'none'}.`)
}

export function worktreeTools(host: Host, here: Whereabouts): Tool[] {
  const { gate, tasks, commands } = host

  function requireFreedom(): void {
    if (gate.mode() === 'plan')
      throw new UserError('Plan mode changes nothing, so no worktree is entered or left in it.')
    const [task] = tasks.running()
    if (task) throw new UserError(`"${task.description}" (${task.id}) is working here. Wait for it, or stop it first.`)
  }

  function current() {
    const now = here.current()
    if (!now) throw new UserError('This session is not in a worktree.')
    return now
  }

  const moved = (content: string, { path, branch }: Worktree): ToolOutput => ({
    content: `${content} The working directory is now ${gate.folder()}.`,
    details: { worktreePath: path, worktreeBranch: branch },
    state: { cwd: gate.folder() },
  })

  const enter = defineTool({
    name: 'EnterWorktree',
    description: enterDescription,
    input: () => ({ name: optional(nonEmpty()), path: optional(nonEmpty()) }),
    effects: () => [{ kind: 'session' }],
    async run({ name, path }, context) {
      requireFreedom()
      const now = here.current()
      if (now) throw new UserError(`You are in the worktree ${now.stay.worktree.path}. Use ExitWorktree first.`)
      if (name && path) throw new UserError('Give a name or a path, not both.')
      const { worktree } = await here.enter(path ? await nameAt(host, locate(path, context)) : name, false)
      return moved(`Entered the worktree ${whereIs(worktree)}.`, worktree)
    },
  })

  const exit = defineTool({
    name: 'ExitWorktree',
    description: exitDescription,
    input: () => ({ action: z.enum(['keep', 'remove']), discard_changes: optional(z.boolean()) }),
    effects({ action, discard_changes }) {
      requireFreedom()
      const { stay, isUsers } = current()
      const isForUser = isUsers || (action === 'remove' && discard_changes)
      return [isForUser ? { kind: 'question', shows: { worktree: whereIs(stay.worktree) } } : { kind: 'session' }]
    },
    async run({ action, discard_changes }) {
      requireFreedom()
      const { stay } = current()
      if (action === 'remove') {
        const [job] = commands.jobs.running()
        if (job) throw new UserError(`The job ${job.id} may be using the worktree. Stop it first.`)
        const work = !discard_changes && (await stay.work())
        if (work)
          throw new UserError(
            `The worktree was not removed: it holds ${work}. Keep it, or if the user wants that lost, set discard_changes.`,
          )
        await stay.remove().catch((error: unknown) => {
          throw new UserError(`The worktree was not removed: ${messageOf(error)}`)
        })
      }
      await here.exit()
      return moved(`${action === 'keep' ? 'Kept' : 'Removed'} the worktree ${whereIs(stay.worktree)}.`, stay.worktree)
    },
  })
  return [enter, exit]
}
