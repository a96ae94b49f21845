/** A handler's `if`. */
import type { Request } from '../../../core/permission'
import { decide } from '../../../permissions/decide'
import type { Policy } from '../../../permissions/policy'
import { cite, parseRules } from '../../../permissions/rules/parse'

/** Read as a deny rule is, so it finds a command anywhere in a script, and holds where the script cannot be made out. */
export function meetsCondition(
  text: string,
  origin: string,
  request: Request,
  policy: Policy,
  warn: (message: string) => void,
): boolean {
  const written = { text, behavior: 'deny' as const, origin, anchor: policy.working[0] ?? '/' }
  const rules = parseRules([written], policy, (problem) => warn(problem.replace('the deny rule', 'the condition')))
  // A guard with a garbled condition still guards.
  if (rules.length === 0) return true
  const open = {
    mode: 'bypassPermissions',
    secrets: () => [],
    blockReadsOutside: false,
    blockWritesOutside: false,
  } as const
  return rules.some((rule) => {
    const { scope, tool } = rule
    // As a permission, a path rule also binds commands. Here it is about the file tools alone.
    if (scope.kind === 'path' && tool !== request.tool && tool !== 'Edit' && tool !== 'Read') return false
    const effects = request.effects.filter(({ kind }) => scope.kind !== 'path' || kind === scope.access)
    const { findings } = decide({ ...policy, ...open, rules: [rule] }, { ...request, effects })
    return findings.some(({ reason }) => reason.includes(cite(rule)))
  })
}
