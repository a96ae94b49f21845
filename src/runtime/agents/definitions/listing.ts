/** Tells an agent which custom kinds it can start. The built-in ones are in the tool's description. */
import { AGENT_TOOL, type AgentDefinition } from '../../../core/agent'
import { type Epoch, type Notice, standing } from '../../../core/entry'
import { listOf, oneLine } from '../../../core/text'
import type { Host } from '../../extensions/ports'
import { mayStart, spawnRuling } from '../role'
import { BUILT_IN } from './built-in'

const TOPIC = 'agent-types'
/** In characters. */
const BUDGET = 4000
const LONGEST = 400
const SHORTEST = 60

export function startable(host: Host, kinds: readonly AgentDefinition[]): AgentDefinition[] {
  const custom = kinds.filter(({ source }) => source !== BUILT_IN)
  return custom.filter((kind) => mayStart(host, kind) && spawnRuling(host, kind).verdict !== 'deny')
}

/** One for each of the first kinds: as many as fit. */
export function linesFor(kinds: readonly AgentDefinition[]): string[] {
  const described = kinds.slice(0, Math.floor(BUDGET / SHORTEST))
  const room = Math.min(LONGEST, Math.floor(BUDGET / described.length))
  return described.map(({ name, description }) => oneLine(`- ${name}: ${description}`, Math.max(room, name.length + 4)))
}

export function typeNotices(host: Host, epoch: Epoch): Notice[] {
  const { conversation } = host.log
  const all = host.definitions.all(conversation.isMidTurn ? 'folders' : 'files')
  const kinds = epoch.tools.some(({ name }) => name === AGENT_TOOL) ? startable(host, all) : []
  if (kinds.length === 0 && !conversation.notices.has(TOPIC)) return []
  const lines = linesFor(kinds)
  const rest = kinds.slice(lines.length).map(({ name }) => name)
  const text = [
    kinds.length > 0 ? 'The Agent tool also has these types:' : 'The Agent tool now has no custom types.',
    ...lines,
    ...(rest.length > 0 ? [`Also: ${listOf(rest, 50)}`] : []),
  ]
  return [standing(TOPIC, 'the list of agent types', text.join('\n'))]
}
