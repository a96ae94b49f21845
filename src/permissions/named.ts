/** Judges the effects that rules know by a name: a host, an MCP server, a kind of agent or a skill. */
import type { Effect, Finding } from '../core/permission'
import { matchesWildcard } from '../core/wildcard'
import { allow, byMode, firstRule, type Judgement } from './finding'
import type { Policy } from './policy'
import { coversCall } from './rules/calls'
import type { Rule } from './rules/parse'
import { matchesDomain } from './rules/wildcard'

/** Whether the user has allowed this very host, which no wildcard, mode or rule for the whole tool does. */
export const allowsByName = (policy: Policy, host: string): boolean =>
  policy.rules.some(
    ({ behavior, scope }) =>
      behavior === 'allow' &&
      scope.kind === 'domain' &&
      !scope.pattern.includes('*') &&
      matchesDomain(scope.pattern, host),
  )

type Named = Extract<Effect, { kind: 'net' | 'mcp' | 'spawn' | 'skill' }>

function aboutNamed(
  effect: Named,
  tool: string,
): { subject: string; suggestion: string; isMatch(rule: Rule): boolean } {
  const named = (toolName: string, test: (pattern: string) => boolean) => (rule: Rule) =>
    rule.tool === toolName && (rule.scope.kind === 'name' || rule.scope.kind === 'domain') && test(rule.scope.pattern)
  switch (effect.kind) {
    case 'net':
      // A rule for a domain is about its pages, not about who runs the searches.
      if (tool === 'WebSearch')
        return { subject: `search through ${effect.host}`, suggestion: tool, isMatch: () => false }
      return {
        subject: `reach ${effect.host}`,
        suggestion: `WebFetch(domain:${effect.host})`,
        isMatch: named('WebFetch', (pattern) => matchesDomain(pattern, effect.host)),
      }
    case 'spawn': {
      // In any case, as a type is looked up.
      const isNamed = named('Agent', (pattern) => matchesWildcard(pattern.toLowerCase(), effect.agent.toLowerCase()))
      // A restriction on the whole tool binds a skill that starts an agent too.
      const isBound = (rule: Rule) =>
        tool !== 'Agent' && rule.behavior !== 'allow' && coversCall(rule, { tool: 'Agent', input: {} })
      return {
        subject: `start ${effect.agent}`,
        suggestion: `Agent(${effect.agent})`,
        isMatch: (rule) => isNamed(rule) || isBound(rule),
      }
    }
    case 'skill': {
      const isMatch = named('Skill', (pattern) =>
        [effect.name, `${effect.name} ${effect.args ?? ''}`].some((text) => matchesWildcard(pattern, text)),
      )
      return { subject: `load ${effect.name}`, suggestion: `Skill(${effect.name})`, isMatch }
    }
    case 'mcp':
      return { subject: `call ${effect.server}`, suggestion: tool, isMatch: () => false }
  }
}

export function judgeNamed(policy: Policy, effect: Named, tool: string, wholeTool: Judgement | undefined): Finding {
  const { subject, suggestion, isMatch } = aboutNamed(effect, tool)
  const ruled =
    (['deny', 'ask', 'allow'] as const).map((behavior) => firstRule(policy, behavior, isMatch)).find(Boolean) ??
    wholeTool
  const grants = effect.kind === 'skill' && effect.grants
  const isOwnRisk = effect.kind === 'net' || effect.kind === 'mcp' || grants
  return {
    subject,
    ...(ruled ??
      (isOwnRisk
        ? byMode(policy, grants ? `it brings ${grants}` : 'no rule allows it', suggestion)
        : allow('each call that follows from it is judged in turn'))),
  }
}
