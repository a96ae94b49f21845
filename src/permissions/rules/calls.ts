/** Whether a rule is about a call as a whole, by its tool or by a field of its input. */
import { filesOf, MONITOR } from '../../core/content'
import { APPLY_PATCH } from '../../core/patch'
import type { Request } from '../../core/permission'
import { matchesWildcard } from '../../core/wildcard'
import type { Rule } from './parse'

/** `mcp__server` names all of a server's tools. */
export const namesTool = (pattern: string, tool: string): boolean =>
  matchesWildcard(pattern, tool) || (/^mcp__(?!.*__)/.test(pattern) && tool.startsWith(`${pattern}__`))

export function coversCall(rule: Rule, { tool, input }: Pick<Request, 'tool' | 'input'>): boolean {
  // A patch is an Edit of each file that it names.
  const edits = tool === APPLY_PATCH ? [{}, ...filesOf({ name: tool, input }).map((file_path) => ({ file_path }))] : []
  if (edits.some((edit) => coversCall(rule, { tool: 'Edit', input: edit }))) return true
  if (tool === MONITOR && coversCall(rule, { tool: 'Bash', input: { ...input, run_in_background: true } })) return true
  const value = rule.field && input[rule.field.name]
  return (
    namesTool(rule.tool, tool) &&
    (rule.scope.kind === 'tool' || (value !== undefined && matchesWildcard(rule.field?.value ?? '', String(value))))
  )
}
