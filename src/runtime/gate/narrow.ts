/** A child's gate: its parent's as that now stands, and never more open. */
import { isDeepStrictEqual } from 'node:util'
import type { UserMode } from '../../core/permission'
import { type Policy, skipsBroadRules } from '../../permissions/policy'
import { parseRules, type Rule, type WrittenRule } from '../../permissions/rules/parse'
import type { Gate, Loan } from './index'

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
  warn(message: string): void
}

export function narrowGate(parent: Gate, { mode: wish, rules: fixed, changes, mayAllow, warn }: Terms): Gate {
  let loans: Loan[] = []
  let built: { from: Policy['rules']; lent: Loan[]; rules: readonly Rule[] } | undefined

  const mode = () => narrowerMode(wish, parent.mode())

  function rulesWith(base: Policy, more: readonly WrittenRule[]): readonly Rule[] {
    const own = [...fixed, ...more].filter(({ behavior }) => behavior !== 'allow' || mayAllow())
    return own.length > 0 ? [...base.rules, ...parseRules(own, base, warn)] : base.rules
  }

  function policy(): Policy {
    const [base, lent] = [parent.policy(), loans.filter(({ isInForce }) => isInForce())]
    if (built?.from !== base.rules || !isDeepStrictEqual(built.lent, lent))
      built = {
        from: base.rules,
        lent,
        rules: rulesWith(
          base,
          lent.flatMap(({ rules }) => rules),
        ),
      }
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
    policyWith: (more) => ({ ...policy(), rules: rulesWith(parent.policy(), more) }),
    lend(loan) {
      loans.push(loan)
      return () => {
        loans = loans.filter((each) => each !== loan)
      }
    },
  }
}
