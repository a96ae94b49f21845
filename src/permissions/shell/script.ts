/** What the parts of one script are judged against. */
import { byMode, deny, type Judgement } from '../finding'
import type { Policy } from '../policy'
import type { Rule } from '../rules/parse'

export interface Script {
  policy: Policy
  isSandboxed: boolean
  /** The rules that have a command pattern. */
  patterns: { rule: Rule; pattern: string }[]
  /** What allows the script as a whole, short of a restriction: a rule for all of Bash, or the sandbox. */
  blanket: Judgement | undefined
  /** A rule that spells out this very script. */
  exact: Judgement | undefined
}

export type Judged = Judgement & { onlyReads?: boolean }

export const UNRESOLVED = 'part of it is not known until it runs, so no pattern can vouch for it'

/** Plan mode does not ask about a command: the answer would end the planning by the back door. */
export const unsettled = ({ policy, blanket }: Script, why: string, suggestion?: string): Judgement =>
  blanket ??
  (policy.mode === 'plan'
    ? deny('plan mode runs only commands that read, or that a rule allows')
    : byMode(policy, why, suggestion))
