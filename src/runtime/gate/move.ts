/** A gate that follows its agent into a worktree. */
import type { Worktree } from '../../core/agent'
import type { Policy } from '../../permissions/policy'
import { carried, inWorktree } from '../../permissions/worktree'
import type { Gate } from './index'

/** While `where` gives none, it is the gate itself. */
export function movedGate(gate: Gate, where: () => Worktree | undefined): Gate {
  let built: { from: Policy['rules']; worktree: Worktree; moved: ReturnType<typeof inWorktree> } | undefined
  return {
    ...gate,
    folder() {
      const worktree = where()
      return worktree ? carried(gate.folder(), worktree.origin, worktree.path) : gate.folder()
    },
    policy() {
      const [base, worktree] = [gate.policy(), where()]
      if (!worktree) return base
      if (built?.from !== base.rules || built.worktree !== worktree)
        built = { from: base.rules, worktree, moved: inWorktree(base, worktree) }
      return { ...base, ...built.moved }
    },
    policyWith(rules) {
      const [base, worktree] = [gate.policyWith(rules), where()]
      return worktree ? { ...base, ...inWorktree(base, worktree) } : base
    },
  }
}
