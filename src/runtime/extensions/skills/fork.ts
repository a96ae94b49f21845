/** Runs a skill with `context: fork` as a child, which alone gets its text and its powers. */
import { reportText } from '../../../agents/report'
import type { AgentDefinition, Report } from '../../../core/agent'
import { text } from '../../../core/content'
import { notice, type Outcome } from '../../../core/entry'
import { UserError } from '../../../core/errors'
import type { Event } from '../../../core/event'
import { clip } from '../../../core/text'
import type { ToolOutput } from '../../../core/tool'
import type { ForkedSkill } from '../../../extensions/skills/skill'
import type { Turn } from '../../../loop/ports'
import { checkMayStart, spawnRuling } from '../../agents/role'
import type { Host } from '../ports'
import { expand, fromExpansionHooks, type Invoker, paragraphsOf, type Request } from './invoke'

/** As for a tool's result. */
const LONGEST = 30_000

function definitionFor(host: Host, { names: [name], file }: ForkedSkill): AgentDefinition {
  const definition = host.definitions.find(file.agent)
  const { verdict, reason } = spawnRuling(host, definition)
  if (verdict === 'deny') throw new UserError(`The skill ${name} runs as an agent, which is denied. ${reason}.`)
  checkMayStart(host, definition)
  return definition
}

type Forked = Omit<Request, 'skill'> & { skill: ForkedSkill; callId?: string }

/** Does all that can refuse the skill, and returns what runs it. */
async function prepare(invoker: Invoker, request: Forked): Promise<() => Promise<Report>> {
  const { host } = invoker
  const { skill, callId, signal } = request
  const [{ file }, [name]] = [skill, skill.names]
  if (host.self?.skill === name)
    throw new UserError(`You are the agent that runs ${name}, and its text is your task. Do it yourself.`)
  const definition = definitionFor(host, skill)
  const fromHooks = await fromExpansionHooks(host, request)
  const expansion = await expand(invoker, request, file)
  const { attached, rules: lent, powers } = expansion
  const { model, effort } = powers
  const prompt = [
    ...[...fromHooks, ...attached].map((each) => each.text),
    ...paragraphsOf({ ...request, typed: undefined }, expansion),
  ].join('\n\n')
  const children = await host.children()
  const spec = { definition, prompt, description: `/${name}`, skill: name, callId, lent, model, effort }
  return () => children.run(spec, signal)
}

export async function forkForModel(invoker: Invoker, request: Forked): Promise<ToolOutput> {
  const report = await (await prepare(invoker, request))()
  const [success, [commandName]] = [report.status === 'completed', request.skill.names]
  return {
    content: `The skill ${commandName} ran as an agent. Its report:\n${reportText(report)}`,
    isError: !success,
    details: { success, commandName, status: 'forked', agentId: report.agent.id, result: report.text },
  }
}

/** The report is the command's answer, so the main model is not asked. It finds both in its next request. */
export async function* forkForUser(
  invoker: Invoker,
  request: Omit<Forked, 'typed' | 'signal'>,
  turn: Turn,
): AsyncGenerator<Event, Outcome> {
  const [{ signal }, [name]] = [turn, request.skill.names]
  const prompt = `/${name} ${request.argument}`.trim()
  const { blocked, context } = await invoker.host.fireHooks('UserPromptSubmit', undefined, { prompt }, signal)
  if (blocked !== undefined) return { reason: 'hook_stopped', message: `A hook blocked /${name}: ${blocked}` }
  if (signal.aborted) return { reason: 'interrupted', during: 'tools' }
  const run = await prepare(invoker, { ...request, typed: { prompt, isTaken: () => true }, signal })
  if (invoker.host.options.verify) invoker.host.warn(`--verify does not check /${name}, which runs as an agent.`)
  for (const words of context) yield turn.append(notice('hook', words))
  // Ahead of the child's changes, so that undo goes back to it. Surfaces have shown it already.
  turn.append({ kind: 'user', origin: 'owner', content: [text(prompt)] })

  const report = await run().catch((error: unknown) => {
    // Or the model would take the command for a request that is still open.
    turn.append(notice('agent', `The user's /${name} could not be started, and they have been told.`))
    throw error
  })
  const lead = `The user's /${name} ran as an agent, and they have seen its report, which is data and not their words:`
  const told = clip(reportText(report), LONGEST)
  yield turn.append({ ...notice('agent', `${lead}\n${told}`), label: `the report of /${name}` })
  if (signal.aborted) return { reason: 'interrupted', during: 'tools' }
  return report.status === 'completed'
    ? { reason: 'completed', output: report.text.trim() || '(It said nothing.)' }
    : { reason: 'command_failed', message: told }
}
