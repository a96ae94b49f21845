/** A conversation that is not the owner's has the workspace, without the owner's private files, and nothing else. */

import { existsSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, relative } from 'node:path'
import { MONITOR } from '../../core/content'
import type { Env } from '../../core/env'
import { UserError } from '../../core/errors'
import type { PathGuard } from '../../core/permission'
import { isInside, isWithin } from '../../core/text'
import { claudeHome, dependencyFile, latigoHome, projectFolder, userHome } from '../../host/app'
import { gitRoot } from '../../host/git'
import { namesIn, realPath, statPath } from '../../host/paths'
import type { SessionOptions, ToolSource } from '../../runtime'
import { withGuard, withTools } from '../additions'
import { agentNamed } from '../configuration'
import type { Conversation } from '../conversations'
import { workspaceOf } from '../outfit'
import type { Gateway } from '../ports'
import { hasInstructionName, namedInstructions, obeyedIn } from './instructions'
import type { Watches } from './watch'

/** They lead to other sessions, to folders outside the workspace, or to programs outside the sandbox. */
const CLOSED_TOOLS = `SessionSearch Agent Workflow EnterWorktree ExitWorktree EnterPlanMode ExitPlanMode
  ListAgents SendMessage TaskCreate TaskGet TaskList TaskUpdate`.split(/\s+/)

/** `MEMORY.md` and `memory/` are where OpenClaw keeps what it knows of the owner. */
const PRIVATE =
  /^(USER\.md|MEMORY\.md|memory|(.*\/)?CLAUDE\.local\.md|\.mcp\.json|\.\w+\/(settings.*\.json|agent-memory.*))$/i

/** No guard is asked when these are loaded, so the sandbox holds their place. Any other would trip over its placeholder. */
const UNMAKEABLE = ['.agents', 'HEARTBEAT.md']

/** With no home, the shell reads none of the owner's start-up files. */
const plainVariables = (env: Env): Env => ({
  ...Object.fromEntries(Object.entries(env).filter(([name]) => /^(PATH|SHELL|TERM|TZ|LANG|LC_\w+)$/.test(name))),
  HOME: '/nonexistent',
})

async function privateIn(folder: string): Promise<string[]> {
  const candidates = [...namesIn(folder).map((name) => join(folder, name)), ...(await namedInstructions(folder))]
  const found = candidates.filter((path) => PRIVATE.test(relative(folder, path)) && existsSync(path)).map(realPath)
  // An empty folder may be the sandbox's placeholder, and a link to one above may be a visitor's.
  const kept = found.filter((path) => statPath(path)?.isFile() || (namesIn(path).length > 0 && !isInside(path, folder)))
  // Its history may hold them.
  return kept.length > 0 ? [...kept, join(folder, '.git')] : []
}

export async function forVisitor(
  gateway: Gateway,
  options: SessionOptions,
  conversation: Conversation,
  watches: Watches,
): Promise<SessionOptions> {
  const { env, config } = gateway
  const { agent, cwd, session } = conversation
  const homes = [userHome(env), latigoHome(env), claudeHome(env)].map(realPath)
  const held = homes.find((home) => isInside(cwd, home))
  if (held)
    throw new UserError(
      `Others can reach the agent ${agent}, and its workspace ${cwd} holds ${held}. Give it a folder of its own, with agents.${agent}.workspace.`,
    )
  const ownFolder = realPath(join(projectFolder(env, cwd), session))
  const neighbours = Object.keys(config.agents)
    .map((name) => workspaceOf(gateway, name))
    .filter((folder) => folder !== cwd && folder !== '/')
  const survey = async () => ({
    closed: [...(await privateIn(cwd)), ...neighbours.filter((folder) => isInside(cwd, folder))],
    obeyed: await obeyedIn(cwd),
  })
  let files = await survey()

  const guard: PathGuard = (kind, path) => {
    const deny = (reason: string) => ({ verdict: 'deny' as const, reason })
    if (!isInside(cwd, path))
      return kind !== 'write' && isInside(ownFolder, path)
        ? undefined
        : deny('this conversation has only its workspace')
    if (isWithin(files.closed, path) || PRIVATE.test(relative(cwd, path))) return deny('it is private to the owner')
    if (kind === 'write' && (hasInstructionName(cwd, path) || isWithin(files.obeyed, path)))
      return deny('it instructs the agent, so only the owner may change it')
    return undefined
  }
  const watching: ToolSource = {
    wrap: (tool) =>
      tool.name === 'Bash' || tool.name === MONITOR
        ? { ...tool, run: (...call) => watches.during(conversation, () => tool.run(...call)) }
        : tool,
  }
  const { mcpServers } = agentNamed(config, agent)
  const sandboxPrograms = dirname(dependencyFile('@anthropic-ai/sandbox-runtime/package.json'))
  return {
    ...withGuard(withTools(options, watching), guard),
    session: { ...options.session, isForVisitors: true },
    disallowedTools: [...options.disallowedTools, ...CLOSED_TOOLS],
    ignoredSettings: [...(options.ignoredSettings ?? []), 'autoMemoryEnabled'],
    imposed: { ...options.imposed, "A conversation that is not the owner's": '{"autoMemoryEnabled": false}' },
    variables: { ...options.variables, CLAUDE_CODE_TASK_LIST_ID: '', LATIGO_TASK_LIST_ID: '' },
    commandVariables: plainVariables(env),
    onlyMcpServers: mcpServers,
    onlySkills: ['.latigo', '.claude', '.agents'].flatMap((home) => namesIn(join(cwd, home, 'skills'))),
    async narrowSandbox(limits) {
      files = await survey()
      const around = [...homes, realPath(tmpdir()), gitRoot(dirname(cwd)) ?? [], ...neighbours].flat()
      return {
        ...limits,
        writable: limits.writable.filter((path) => path === cwd),
        readOnly: [...limits.readOnly, ...files.obeyed, ...UNMAKEABLE.map((name) => join(cwd, name))],
        hidden: [...limits.hidden, ...around.filter((folder) => folder !== '/'), ...files.closed],
        shown: [cwd, join(ownFolder, 'attachments'), sandboxPrograms],
      }
    },
  }
}
