/** What a definition takes away from an agent. */
import type { AgentDefinition } from '../../core/agent'
import { APPLY_PATCH } from '../../core/patch'
import { namesTool } from '../../permissions/decide'
import { toolNamed, type WrittenRule } from '../../permissions/rules/parse'

const hasSpecifier = (entry: string) => entry.includes('(')

/** `Bash(git *)` among the tools offers all of Bash, and allows nothing. */
export function toolFilter({ tools, disallowedTools = [] }: Partial<AgentDefinition> = {}): (tool: string) => boolean {
  const named = (entries: string[]) => entries.map((entry) => toolNamed(entry.replace(/\(.*/s, '').trim()))
  const [wanted, refused] = [tools && named(tools), named(disallowedTools.filter((entry) => !hasSpecifier(entry)))]
  return (tool) => {
    const isIn = (list: string[]) => list.some((each) => namesTool(each, tool === APPLY_PATCH ? 'Edit' : tool))
    return (!wanted || isIn(wanted)) && !isIn(refused)
  }
}

export const denyRulesOf = ({ disallowedTools = [], source }: AgentDefinition, anchor: string): WrittenRule[] =>
  disallowedTools.filter(hasSpecifier).map((text) => ({ text, behavior: 'deny', origin: source, anchor }))
