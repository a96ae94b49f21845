/** What a definition brings to its own agent: skills, servers and memory. */
import { dirname, join as joinPath } from 'node:path'
import { INDEX } from '../../../config/memory/folders'
import type { AgentDefinition } from '../../../core/agent'
import { type Epoch, type Notice, standing } from '../../../core/entry'
import { prefixOf } from '../../../extensions/mcp/names'
import type { Skill } from '../../../extensions/skills/skill'
import { filled, piecesOf } from '../../../extensions/skills/template'
import { decide, mayShow } from '../../../permissions/decide'
import { pathRestriction } from '../../../permissions/paths'
import type { Equipment, Host } from '../../extensions/ports'
import { openCatalog } from '../../extensions/skills/catalog'
import { indexSource } from '../../memory/indexes'

/** Its text alone. Its commands, rules and hooks need a call of the Skill tool, which the gate sees. */
function textOf({ file }: Skill, { gate, place }: Host): string {
  if (!file) return 'It comes with Latigo: load it with the Skill tool before you begin.'
  const paths = { CLAUDE_SKILL_DIR: dirname(file.path), CLAUDE_PROJECT_DIR: gate.folder(), CLAUDE_SESSION_ID: place.id }
  const body = piecesOf(file.body)
    .map((piece) => ('command' in piece ? `[The command \`${piece.command}\` was not run.]` : piece.text))
    .join('')
  const values = { argument: '', argumentNames: file.argumentNames, variables: new Map(Object.entries(paths)) }
  return `Its file is ${file.path}.\n\n${filled(file.plugin?.expand(body) ?? body, values).text}`
}

function preloaded(host: Host, { skills: names = [], plugin }: AgentDefinition, say: Host['warn']): Notice[] {
  if (names.length === 0) return []
  const policy = host.gate.policy()
  const skills = host.options.noSkills ? [] : openCatalog(host, (path) => mayShow(policy, path))('files').skills
  const isOpen = ({ isForModel, names }: Skill) => {
    const effects = names.map((name) => ({ kind: 'skill' as const, name }))
    return isForModel && decide(policy, { tool: 'Skill', input: { skill: names[0] }, effects }).verdict === 'allow'
  }
  const named = (name: string) => skills.find(({ names }) => names.includes(name.normalize()))
  return [...new Set(names)].flatMap((name) => {
    const skill = (plugin && named(`${plugin.name}:${name}`)) || named(name)
    const topic = `preloaded:${skill?.names[0].replace(/["<>]/g, '')}`
    if (skill && isOpen(skill))
      return standing(topic, `the skill ${name}`, `Follow the skill ${name}. ${textOf(skill, host)}`)
    say(
      `the skill ${name} was not loaded, since ${skill ? 'a rule or its own header keeps it from the model' : 'there is none of that name'}`,
    )
    return []
  })
}

async function servers(
  host: Host,
  { mcpServers, source, plugin }: AgentDefinition,
  say: Host['warn'],
): Promise<Equipment> {
  if (!mcpServers) return {}
  const [{ rosterOf }, { join }] = await Promise.all([
    import('../../extensions/mcp/roster'),
    import('../../extensions/mcp/session'),
  ])
  const { members } = rosterOf(host)
  const inSession = (name: string) => members.find((member) => prefixOf(member.name) === prefixOf(name))
  for (const name of mcpServers.named)
    if (!inSession(name)?.config) say(`this session runs no MCP server named ${name}`)
  // The rules that name a server were written for the session's.
  const own = rosterOf(host, { file: source, servers: mcpServers.inline, plugin }).members.filter(({ name }) => {
    if (inSession(name)) say(`its MCP server ${name} was not started, since the session has one of that name`)
    return !inSession(name)
  })
  return own.length > 0 ? join(host, { members: own, unreadable: [] }) : {}
}

/** The main agent's is told by the session's own memory, whose folder it has taken over. */
function memoryNotices({ self, gate, log, warn }: Host, { memory }: AgentDefinition): (epoch: Epoch) => Notice[] {
  if (!memory || !self) return () => []
  const indexes = (['claude', 'own'] as const).map((whose) => indexSource(whose, log.conversation, warn))
  return (epoch) => {
    const policy = gate.policy()
    const path = policy.memory && joinPath(policy.memory.own, INDEX)
    // Not in plan mode, nor from a worktree if the folder is the checkout's.
    const isOpen = path && pathRestriction(policy, { kind: 'write', path, real: path })?.verdict !== 'deny'
    const canWrite = isOpen && epoch.tools.some(({ name }) => name === 'Write')
    const guide = `Agents of your type share a memory, which outlasts this task: the Markdown files in ${policy.memory?.own}. Each of them starts with ${INDEX} from there, so keep that short, with a line for each other file. Before you report, save what the next one would otherwise have to find out again, and correct what proved wrong. Save no secret.`
    return [
      ...(canWrite ? [standing('agent-memory', 'how to use memory', guide)] : []),
      ...indexes.flatMap((source) => source(policy)),
    ]
  }
}

export async function provide(host: Host, definition: AgentDefinition, say: Host['warn']): Promise<Equipment> {
  const [skills, memory] = [preloaded(host, definition, say), memoryNotices(host, definition)]
  const { ready, deferredTools, notices, close } = await servers(host, definition, say)
  return {
    ...(ready && deferredTools && close && { ready, deferredTools, close }),
    notices: async (epoch) => [...skills, ...memory(epoch), ...((await notices?.(epoch)) ?? [])],
  }
}
