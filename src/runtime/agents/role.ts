/** What a definition changes in an agent's rights. */
import { AGENT_TOOL, type AgentDefinition } from '../../core/agent'
import type { JsonObject } from '../../core/content'
import { UserError } from '../../core/errors'
import { APPLY_PATCH } from '../../core/patch'
import type { Ruling } from '../../core/permission'
import { matchesWildcard } from '../../core/wildcard'
import { decide } from '../../permissions/decide'
import type { Policy } from '../../permissions/policy'
import { namesTool } from '../../permissions/rules/calls'
import { toolNamed, type WrittenRule } from '../../permissions/rules/parse'
import type { Host, Site } from '../extensions/ports'
import { namesOf } from './definitions/choose'
import { memoryOf } from './memory'

/** They change the tree or its history without naming a file to write. */
const GIT_CHANGES =
  'add am apply checkout cherry-pick clean commit merge mv pull push rebase reset restore revert rm stash switch'

const hasSpecifier = (entry: string) => entry.includes('(')
const toolOf = (entry: string) => toolNamed(entry.replace(/\(.*/s, '').trim())
const typesIn = (entry: string) =>
  (/\((.*)\)/s.exec(entry)?.[1] ?? '*').split(',').map((type) => type.trim().normalize())

/**
 * `Bash(git *)` among the tools offers all of Bash, and allows nothing. `Agent(a, b)` offers those types alone, and the
 * filter is asked about a type in the same form, with each of its names.
 */
export function toolFilter({ tools, disallowedTools = [] }: Partial<AgentDefinition> = {}): (tool: string) => boolean {
  const [wanted, refused] = [tools?.map(toolOf), disallowedTools.filter((entry) => !hasSpecifier(entry)).map(toolOf)]
  const types = tools?.filter((entry) => toolOf(entry) === AGENT_TOOL).flatMap(typesIn) ?? []
  return (tool) => {
    if (hasSpecifier(tool))
      return types.length === 0 || typesIn(tool).some((name) => types.some((type) => matchesWildcard(type, name)))
    const isIn = (list: string[]) => list.some((each) => namesTool(each, tool === APPLY_PATCH ? 'Edit' : tool))
    return (!wanted || isIn(wanted)) && !isIn(refused)
  }
}

export const typeNames = (kind: AgentDefinition | 'fork'): string[] => (kind === 'fork' ? [kind] : namesOf(kind))

/** By its own list of tools, and each one above it. */
export const mayStart = ({ mayUse }: Host, kind: AgentDefinition | 'fork'): boolean =>
  mayUse(`${AGENT_TOOL}(${typeNames(kind).join(',')})`)

export function checkMayStart(host: Host, kind: AgentDefinition | 'fork'): void {
  if (mayStart(host, kind)) return
  const open = [...host.definitions.all(), 'fork' as const].filter((each) => mayStart(host, each))
  const names = open.map((each) => typeNames(each)[0]).join(', ')
  throw new UserError(`You may not start ${typeNames(kind)[0]}. The types open to you are: ${names || 'none'}.`)
}

/** What the rules say to a start that no call of the Agent tool makes. A rule for any of its names binds. */
export function spawnRuling({ gate }: Host, kind: AgentDefinition | 'fork', input: JsonObject = {}): Ruling {
  const names = typeNames(kind)
  const effects = names.map((agent) => ({ kind: 'spawn' as const, agent }))
  return decide(gate.policy(), { tool: AGENT_TOOL, input: { ...input, subagent_type: names[0] }, effects })
}

/** Taking the tool away is not enough where another leads to the same place: a forked skill, or a server's resources. */
const needsRule = (entry: string) => hasSpecifier(entry) || toolOf(entry) === AGENT_TOOL || entry.startsWith('mcp__')

export function denyRulesOf(
  { disallowedTools = [], leavesProjectAlone, source }: AgentDefinition,
  anchor: string,
): WrittenRule[] {
  const written = disallowedTools
    .filter(needsRule)
    .flatMap((entry) => (toolOf(entry) === AGENT_TOOL ? typesIn(entry).map((type) => `${AGENT_TOOL}(${type})`) : entry))
  const git = leavesProjectAlone ? GIT_CHANGES.split(' ').map((command) => `Bash(git ${command} *)`) : []
  return [...written, ...git].map((text) => ({ text, behavior: 'deny', origin: source, anchor }))
}

/** What no rule can say: that it leaves the project alone, and that its own memory takes the place of the session's. */
export function policyChanges(definition: AgentDefinition | undefined, site: Site): (base: Policy) => Partial<Policy> {
  const memory = definition && memoryOf(definition, site)
  return (base) => ({
    ...(definition?.leavesProjectAlone && { projectKeptFrom: definition.name }),
    ...(definition?.memory && { memory: base.memory && memory }),
    ...(memory && base.memory && { readable: [...base.readable, memory.own, memory.claude] }),
  })
}
