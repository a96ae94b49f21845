/** Which agent gets each name, and what one from an untrusted folder goes without. */
import type { Kind } from '../../../agents/guests/kind'
import type { AgentDefinition } from '../../../core/agent'
import type { ExtensionInfo } from '../../../core/extension'
import { type Found, SCOPES } from './sources'

export interface Chosen {
  kinds: AgentDefinition[]
  /** Those that are broken, or have lost their name to another. */
  unused: ExtensionInfo[]
}

const TO_TRUST = 'this folder is not trusted. To trust it, run latigo trust, or pass --trust'

export const namesOf = ({ name, aliases = [] }: AgentDefinition): string[] => [name, ...aliases]

/** In any case, so that `explore` cannot pass for another agent than `Explore`. */
export const isNamed = (kind: AgentDefinition, wanted: string): boolean =>
  namesOf(kind).some((name) => name.toLowerCase() === wanted.trim().normalize().toLowerCase())

/** What is left can only narrow. */
function disarmed(definition: AgentDefinition): AgentDefinition {
  const { hooks, mcpServers, memory, model, effort, initialPrompt, omitClaudeMd, ...rest } = definition
  const powers = { hooks, mcpServers, memory, model, effort, initialPrompt, omitClaudeMd }
  const asked = Object.entries(powers).flatMap(([field, value]) => (value ? field : []))
  if (asked.length === 0) return definition
  return { ...rest, problems: [...(rest.problems ?? []), `it runs without its ${asked.join(', ')}, since ${TO_TRUST}`] }
}

export function choose(found: readonly Found[], builtIn: readonly AgentDefinition[], isTrusted: boolean): Chosen {
  const [kinds, unused]: [AgentDefinition[], ExtensionInfo[]] = [[], []]
  const leaveOut = ({ name, source }: { name: string; source: string }, status: 'warn' | 'fail', detail: string) =>
    unused.push({ kind: 'agent', name, source, status, detail })
  const holderOf = ({ name }: AgentDefinition) => kinds.find((kind) => isNamed(kind, name))
  const held: Kind[] = []

  for (const each of SCOPES.flatMap((scope) => found.filter((item) => item.scope === scope))) {
    if ('fault' in each) leaveOut(each, 'fail', each.fault)
    else if (each.scope === 'project' && !isTrusted) held.push(each.definition)
    else if (!holderOf(each.definition)) kinds.push(each.definition)
    else leaveOut(each.definition, 'warn', `not used, since ${holderOf(each.definition)?.source} has the same name`)
  }
  kinds.push(...builtIn.filter((kind) => !holderOf(kind)))
  // Last, so that a cloned repository cannot put a wider agent in the place of one that the user counts on.
  const broken = found.flatMap((each) => ('fault' in each && each.scope !== 'project' ? each : []))
  for (const definition of held) {
    const holder = holderOf(definition) ?? broken.find(({ name }) => isNamed(definition, name))
    if (definition.acp) leaveOut(definition, 'fail', `it would start a program, and ${TO_TRUST}`)
    else if (!holder) kinds.push(disarmed(definition))
    else leaveOut(definition, 'fail', `it would replace ${holder.name}, from ${holder.source}, and ${TO_TRUST}`)
  }
  return { kinds, unused }
}
