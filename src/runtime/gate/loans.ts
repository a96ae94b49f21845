/** Rules that one agent holds for a while, such as a skill's. */
import type { WrittenRule } from '../../permissions/rules/parse'

export interface Loan {
  rules: readonly WrittenRule[]
  /** Asked at each decision. */
  isInForce(): boolean
}

export function createLoans(): { lend(loan: Loan): () => void; lent(): WrittenRule[] } {
  const loans = new Set<Loan>()
  return {
    lend(loan) {
      loans.add(loan)
      return () => void loans.delete(loan)
    },
    lent: () => [...loans].flatMap(({ rules, isInForce }) => (isInForce() ? rules : [])),
  }
}
