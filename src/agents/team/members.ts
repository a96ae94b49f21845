/** Who is in a team, what each is called, and who may direct whom. */
import type { AgentDefinition, AgentInfo } from '../../core/agent'

export const LEAD = 'lead'

export const TEAM_TOOLS = ['ListAgents', 'SendMessage', 'TaskCreate', 'TaskGet', 'TaskList', 'TaskUpdate']

/** Mail under one of these could pass for another's. */
export const isReservedName = (name: string): boolean => /^(lead|team-lead|me|user|latigo)$/i.test(name)

export const isTeammate = (agent: Pick<AgentInfo, 'name' | 'parent' | 'purpose' | 'workflow'>): boolean =>
  !!agent.name && !agent.parent && !agent.purpose && !agent.workflow

/** A list of tools chooses what it works with, and not whether it can be in a team. */
export const asTeammate = (definition: AgentDefinition): AgentDefinition => ({
  ...definition,
  tools: definition.tools && [...definition.tools, ...TEAM_TOOLS],
})

/** `name@session`, since each session that shares a team chooses its own names. */
export type Address = string

export const addressOf = (name: string, session: string): Address => `${name}@${session}`
export const nameIn = (address: Address): string => address.slice(0, address.lastIndexOf('@'))
export const sessionIn = (address: Address): string => address.slice(address.lastIndexOf('@') + 1)

/** What the members of `session` call it. */
export const shown = (address: Address, session: string): string =>
  sessionIn(address) === session ? nameIn(address) : address

/** What a definition holds an agent to. */
export interface Rights {
  tools?: string[] | undefined
  limits: string[]
  /** What may give rights as well as take them. */
  others: string
}

export interface Member {
  address: Address
  rights: Rights
}

export function rightsOf(definition: Partial<AgentDefinition> = {}): Rights {
  const written = (...keys: string[]) =>
    Object.entries(definition)
      .filter(([key, value]) => value && keys.includes(key))
      .map((field) => JSON.stringify(field))
  return {
    tools: definition.tools?.filter((tool) => !TEAM_TOOLS.includes(tool)),
    limits: [...(definition.disallowedTools ?? []), ...written('permissionMode', 'leavesProjectAlone')],
    others: written('hooks', 'mcpServers', 'acp').sort().join(),
  }
}

/** Whether `one` could itself do all that `other` can. Limits are compared as written, so a doubt is a no. */
export const covers = (one: Rights, other: Rights): boolean =>
  one.others === other.others &&
  one.limits.every((limit) => other.limits.includes(limit)) &&
  (!one.tools || !!other.tools?.every((tool) => one.tools?.includes(tool)))
