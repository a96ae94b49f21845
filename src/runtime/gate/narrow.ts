/** A child's gate: its parent's as that now stands, and never more open. */
import { isDeepStrictEqual } from 'node:util'
import type { UserMode } from '../../core/permission'
import { type Policy, skipsBroadRules } from '../../permissions/policy'
import type { Rule, WrittenRule } from '../../permissions/rules/parse'
import type { Gate } from './index'
import { createLoans } from './loans'

const NARROWEST_FIRST: readonly UserMode[] = ['plan', 'dontAsk', 'default', 'acceptEdits', 'auto', 'bypassPermissions']

export function narrowerMode(wish: UserMode | undefined, above: UserMode): UserMode {
  // It would run file commands that the classifier was to see.
  if (wish === 'acceptEdits' && above === 'auto') return above
  return NARROWEST_FIRST.find((each) => each === wish || each === above) ?? above
}

interface Terms {
  mode: UserMode | undefined
  /** Its deny rules, and what the skill that it runs has been granted. */
  rules: readonly WrittenRule[]
  /** What its definition changes besides. */
  changes(base: Policy): Partial<Policy>
  /** False where only managed settings may allow anything. */
  mayAllow(): boolean
}

export function narrowGate(parent: Gate, { mode: wish, rules: fixed, changes, mayAllow }: Terms): Gate {
  const { lend, lent } = createLoans()
  let built: { from: Policy['rules']; own: WrittenRule[]; rules: readonly Rule[] } | undefined

  const mode = () => narrowerMode(wish, parent.mode())
  const held = () => [...fixed, ...lent()].filter(({ behavior }) => behavior !== 'allow' || mayAllow())

  function policy(): Policy {
    const [base, own] = [parent.policy(), held()]
    // The parent reads them, so that they bind the checkout and each of its worktrees alike.
    if (built?.from !== base.rules || !isDeepStrictEqual(built.own, own))
      built = { from: base.rules, own, rules: (own.length > 0 ? parent.policyWith(own) : base).rules }
    return {
      ...base,
      ...changes(base),
      rules: built.rules,
      mode: mode(),
      // What the parent's mode forbids must hold in a mode that is otherwise narrower.
      neverAsk: base.neverAsk || base.mode === 'dontAsk' || wish === 'dontAsk',
      isAutoSuspended: skipsBroadRules(base) && mode() !== 'auto',
    }
  }

  return {
    ...parent,
    mode,
    policy,
    policyWith: (more) => ({ ...policy(), rules: parent.policyWith([...held(), ...more]).rules }),
    lend,
  }
}
