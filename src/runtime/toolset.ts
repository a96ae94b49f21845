/** Which tools an agent has, and the checks that come with them. */

import { TEAM_TOOLS } from '../agents/team/members'
import { AGENT_TOOL } from '../core/agent'
import { CALL_TOOL, TOOL_SEARCH } from '../core/content'
import type { Epoch, Fact, Notice } from '../core/entry'
import { withoutRepeats } from '../core/event'
import { memoizeRuns } from '../core/memoize'
import { beforeStopping, firstVerdict, type StepCheck } from '../core/step'
import { findTool, type Tool } from '../core/tool'
import { continueCutReplies, stopRepeatedFailures } from '../loop/checks'
import { isDeniedOutright } from '../permissions/decide'
import { askUserQuestion } from '../tools/ask'
import { edit } from '../tools/edit/edit'
import { notebookEdit } from '../tools/edit/notebook-edit'
import { write } from '../tools/edit/write'
import { applyPatch } from '../tools/patch'
import { planTools } from '../tools/plan'
import { read } from '../tools/read'
import { recall } from '../tools/recall'
import { glob } from '../tools/search/glob'
import { grep } from '../tools/search/grep'
import { sessionSearch } from '../tools/session-search'
import { taskStop } from '../tools/task-stop'
import { todoWrite } from '../tools/todo'
import { createDeferral, type Deferral } from './deferral'
import type { ToolSource } from './embedding'
import type { Equipment, Host } from './extensions/ports'
import { COORDINATOR_TOOLS, isCoordinator } from './teams/coordinator'

const BARE = ['Bash', 'Edit', 'Read']
const RARELY_USED = ['NotebookEdit', 'SessionSearch']

export interface Toolset {
  /** The built-in ones that are not deferred. */
  tools: Tool[]
  /** Those that even a small window must have. */
  named: readonly string[]
  /** With the deferred ones. */
  callable(): Tool[]
  /** Awaited ahead of each step. */
  ready(): Promise<void>
  deferral: Deferral
  notices(epoch: Epoch): Notice[]
  /** `record` logs a fact. */
  createChecks(record: (fact: Fact) => void): StepCheck[]
}

/** These are of no use with nobody to answer. The mode is the main agent's to change. */
const conversationTools = ({ gate, self }: Host): Tool[] => [
  askUserQuestion,
  ...(self
    ? []
    : planTools({
        planFile: gate.policy().planFile,
        isPlanning: () => gate.mode() === 'plan',
        enter: () => gate.setMode('plan'),
        leave: gate.leavePlanMode,
      })),
]

export async function createToolset(host: Host, equipment: readonly Equipment[]): Promise<Toolset> {
  const { options, log, gate, commands } = host
  // The main agent has said it all.
  const warn = host.self ? () => {} : host.warn
  const sources: ToolSource[] = [...equipment, ...(options.toolSources ?? [])]
  const all = [
    commands.bash,
    taskStop(commands.jobs, host.tasks),
    ...sources.flatMap(({ tools = [] }) => tools),
    applyPatch,
    edit,
    glob,
    grep,
    notebookEdit,
    read,
    recall(log.history),
    write,
    todoWrite,
    sessionSearch(async (query, context) =>
      (await import('./sessions')).recall(options, host.place.id, query, context),
    ),
    ...(options.ask ? conversationTools(host) : []),
  ].sort((a, b) => (a.name < b.name ? -1 : 1))
  const brought = () => sources.flatMap(({ deferredTools }) => deferredTools?.() ?? [])
  const builtIn = [...all, ...brought().filter(({ server }) => !server)]
  const chosen = options.tools?.flatMap((name) => {
    const tool = findTool(builtIn, name)
    if (!tool && ![TOOL_SEARCH, CALL_TOOL].includes(name) && !name.startsWith('mcp__'))
      warn(`--tools: "${name}" has no effect; the tools are ${builtIn.map((each) => each.name).join(', ')}.`)
    return tool === edit ? [edit.name, applyPatch.name] : (tool?.name ?? name)
  })
  const isDenied = (name: string) => isDeniedOutright(gate.policy(), name)
  const onlyDelegates = isCoordinator(host)
  // Not part of `mayUse`, which children inherit.
  const mayUse = (name: string) => host.mayUse(name) && (!onlyDelegates || COORDINATOR_TOOLS.includes(name))
  // These two flags choose among the built-in tools alone.
  const isWanted = ({ name, server }: Tool) =>
    mayUse(name) &&
    (!!server || ((chosen?.includes(name) ?? true) && (!options.bare || options.keepsTools || BARE.includes(name))))
  const wrapped = (tool: Tool) => sources.reduce((each, { wrap }) => wrap?.(each) ?? each, tool)
  const offered = all.filter((tool) => isWanted(tool) && !isDenied(tool.name)).map(wrapped)
  if (onlyDelegates && !offered.some(({ name }) => name === AGENT_TOOL))
    warn('A coordinator can do no work without the Agent tool, which a flag, a rule or its definition takes away.')
  const rare = offered.filter(({ name }) => RARELY_USED.includes(name))

  const answer =
    options.answerSchema &&
    (await import('../tools/structured-output')).structuredOutput(options.answerSchema, host.validators)
  const createChecks = () => [continueCutReplies(), ...(answer ? [answer.createCheck()] : []), stopRepeatedFailures()]
  const { verify: command } = options
  const verifier = command && (await import('./verify'))
  const tools = [...offered.filter((tool) => !rare.includes(tool)), ...(answer ? [answer.tool] : [])]

  // A built-in tool keeps its name even where it is not offered, since rules and hooks go by names.
  const reserved = [...all, ...tools].flatMap(({ name, aliases = [] }) => [name, ...aliases])
  const warnOnce = withoutRepeats(warn)
  // Asked several times a step.
  const admitted = memoizeRuns((candidates: readonly Tool[]): Tool[] => {
    const taken = new Set([...reserved, TOOL_SEARCH, CALL_TOOL])
    const winners = candidates
      .toSorted((a, b) => Number(!!a.server) - Number(!!b.server))
      .filter(({ name, server }) => {
        if (!taken.has(name)) return taken.add(name)
        warnOnce(
          `The tool ${name}${server ? ` of the MCP server ${server.name}` : ''} is left out, since another tool has that name.`,
        )
        return false
      })
    return winners.filter(isWanted).map(wrapped)
  })
  const deferral = createDeferral({
    own: rare,
    brought: () => admitted(brought()),
    isDenied,
    named: [...(chosen ?? []), ...(onlyDelegates ? TEAM_TOOLS : [])],
    conversation: log.conversation,
  })

  return {
    tools,
    named: [...(options.tools ?? []), ...(onlyDelegates ? [AGENT_TOOL] : [])],
    callable: () => [...tools, ...deferral.callable()],
    async ready() {
      await Promise.all(sources.map(({ ready }) => ready?.()))
    },
    deferral,
    notices: deferral.notices,
    createChecks(record) {
      const objections = [
        ...(verifier ? [verifier.verifying({ command, folder: gate.folder, shell: commands.shell, record })] : []),
        ...equipment.flatMap(({ beforeStop }) => beforeStop?.() ?? []),
      ]
      return [beforeStopping(createChecks, (step) => firstVerdict(objections, step))]
    },
  }
}
