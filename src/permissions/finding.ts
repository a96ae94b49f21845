/** How findings are made and weighed. */
import type { Behavior, Finding, Verdict } from '../core/permission'
import type { Policy } from './policy'
import { cite, type Rule } from './rules/parse'

export type Judgement = Omit<Finding, 'subject'>

const SEVERITY: Record<Verdict, number> = { allow: 0, classify: 1, ask: 2, deny: 3 }

/** The first of the most severe. */
export const strictest = <Item extends Judgement>(items: readonly Item[]): Item | undefined =>
  items.reduce<Item | undefined>(
    (worst, item) => (!worst || SEVERITY[item.verdict] > SEVERITY[worst.verdict] ? item : worst),
    undefined,
  )

export const allow = (reason: string): Judgement => ({ verdict: 'allow', reason })
export const ask = (reason: string): Judgement => ({ verdict: 'ask', reason })
export const deny = (reason: string): Judgement => ({ verdict: 'deny', reason })

export const byRule = (rule: Rule | undefined): Judgement | undefined =>
  rule && { verdict: rule.behavior, reason: `${cite(rule)} applies` }

export const firstRule = (
  policy: Policy,
  behavior: Behavior,
  applies: (rule: Rule) => boolean,
): Judgement | undefined => byRule(policy.rules.find((rule) => rule.behavior === behavior && applies(rule)))

/** For what no rule has settled and is not harmless, the mode has the last word. */
export function byMode({ mode }: Policy, why: string, suggestion?: string): Judgement {
  if (mode === 'bypassPermissions') return allow('permissions are bypassed')
  return { verdict: mode === 'auto' ? 'classify' : 'ask', reason: why, suggestion }
}
