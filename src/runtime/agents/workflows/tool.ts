/** The Workflow tool: finds the script, shows it for approval, and starts it. */
import * as z from 'zod/mini'
import { readRun } from '../../../agents/workflow/journal'
import { metaField } from '../../../agents/workflow/meta'
import { outcomeText, WORKFLOW_TOOL } from '../../../agents/workflow/outcome'
import description from '../../../agents/workflow/tool.md' with { type: 'text' }
import { MAX_AGENTS, MEMORY_MIB } from '../../../agents/workflow/wire'
import { AGENT_TOOL } from '../../../core/agent'
import type { JsonObject } from '../../../core/content'
import { count, listOf, oneLine } from '../../../core/text'
import type { Tool } from '../../../core/tool'
import type { ScriptView } from '../../../core/view'
import { digest } from '../../../host/digest'
import { isDeniedOutright } from '../../../permissions/decide'
import { defineTool, nonEmpty, optional } from '../../../tools/define'
import { maxConcurrent } from '../limits'
import type { Desk } from './desk'
import { isUntrusted, readSaved } from './saved'

const MAX_CHARACTERS = 200_000

const fields = () => ({
  script: optional(nonEmpty()),
  name: optional(nonEmpty(), 'Of a saved workflow'),
  args: optional(z.unknown(), 'Any JSON'),
  resume: optional(nonEmpty(), "An earlier run's id"),
  run_in_background: optional(z.boolean(), 'You are told when it ends'),
})

type Input = z.output<z.ZodMiniObject<ReturnType<typeof fields>>>

/** The script is read once, so what is judged and shown is what runs. */
export interface Wish extends Pick<Input, 'args' | 'resume' | 'run_in_background'> {
  name: string
  script: string
  file?: { path: string; isUntrusted: boolean }
}

function wishOf({ host, folder, saved }: Desk, { script, name, ...input }: Input): Wish {
  const earlier = input.resume ? readRun(folder, input.resume).start : undefined
  const rest = { ...input, args: input.args === undefined ? earlier?.args : input.args }
  if (script && name) throw new Error('Give script or name, not both. A script names itself in its meta.')
  if (name) {
    const found = saved().find((each) => each.name === name.normalize())
    const names = saved().map((each) => each.name)
    if (!found) throw new Error(`No workflow is saved as "${name}". There are: ${listOf(names, 30) || 'none'}.`)
    const file = { path: found.path, isUntrusted: isUntrusted(found, host) }
    return { ...rest, name: found.name, script: readSaved(found, host), file }
  }
  if (script) return { ...rest, script, name: oneLine(metaField(script, 'name') ?? earlier?.name ?? 'unnamed', 60) }
  if (earlier) return { ...rest, name: earlier.name, script: earlier.script }
  throw new Error('Give a script, the name of a saved workflow, or a run to resume.')
}

function viewOf({ host, cpuSeconds }: Desk, { name, script, args, file, resume }: Wish): ScriptView {
  const { maxBudgetUsd, maxBudgetTokens } = host.options.limits
  const budgets = [maxBudgetUsd && `$${maxBudgetUsd}`, maxBudgetTokens && count(maxBudgetTokens, 'token')]
  const budget = budgets.filter(Boolean).join(' and ')
  const notes = [
    file && `From ${file.path}`,
    args !== undefined && `args: ${JSON.stringify(args)}`,
    resume && `It resumes ${resume}, whose finished calls are not made again.`,
    `Up to ${MAX_AGENTS} agents, ${maxConcurrent(host)} at once, ${budget ? `within the session's ${budget}` : 'with no budget'}.`,
    `The script gets ${MEMORY_MIB} MiB and ${cpuSeconds()} s of computing, and no files or network.`,
  ]
  return { type: 'script', name, script, notes: notes.filter((note) => typeof note === 'string') }
}

export function workflowTool(desk: Desk): Tool {
  const { host } = desk
  // Only its schema and validation are used: the other steps take a wish, not the input.
  const form = defineTool({
    name: WORKFLOW_TOOL,
    description,
    input: fields,
    effects: () => [],
    run: () => ({ content: '' }),
  })

  /** By call, the digest of the saved script that its question showed. */
  const shown = new Map<string, string>()

  const tool: Tool<Wish> = {
    name: form.name,
    description: form.description,
    get schema() {
      return form.schema
    },
    validate({ args, ...given }: JsonObject) {
      // The form would drop the nulls within `args`.
      const wish = wishOf(desk, { ...(form.validate(given) as Input), args: args ?? undefined })
      if (wish.script.length > MAX_CHARACTERS)
        throw new Error(`A script can have ${MAX_CHARACTERS} characters at most. Pass its data in args.`)
      return wish
    },
    effects({ name, script, file }) {
      if (isDeniedOutright(host.gate.policy(), AGENT_TOOL))
        throw new Error(`A rule denies the ${AGENT_TOOL} tool, so no workflow can run.`)
      // With the digest, a file that changes while the user is being asked is asked about again.
      const subject = `${file?.path ?? name} (${digest(script).slice(0, 16)})`
      return [{ kind: 'workflow', subject, isUntrusted: !!file?.isUntrusted }]
    },
    async preview(wish, { callId }) {
      if (wish.file) shown.set(callId, digest(wish.script))
      return viewOf(desk, wish)
    },
    async run(wish, { callId, signal }) {
      // An answer can add a rule, and then a file that changed meanwhile raises no new question.
      if (wish.file && shown.has(callId) && shown.get(callId) !== digest(wish.script))
        throw new Error(`${wish.file.path} changed after it was shown to the user, so it was not run.`)
      host.emit({ kind: 'preview', callId, view: host.mask.value(viewOf(desk, wish)) })
      const [{ attempt }, { inBackground }, children] = await Promise.all([
        import('./attempt'),
        import('./background'),
        host.children(),
      ])
      signal.throwIfAborted()
      const running = attempt(desk, children, wish, callId)
      const { id: runId } = running.outcome
      if (wish.run_in_background)
        return { content: inBackground(host, running), details: { status: 'async_launched', runId } }
      signal.addEventListener('abort', running.stop)
      const outcome = await running.done
      signal.removeEventListener('abort', running.stop)
      const { status } = outcome
      return { content: outcomeText(outcome), isError: status !== 'completed', details: { status, runId } }
    },
  }
  return tool
}
