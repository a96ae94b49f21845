import type { Worktree } from '../../core/agent'

/** A child's worktree, with what became of its work when the child ended. */
export const whereIs = ({ path, branch }: Worktree): string => `${path}${branch ? `, on the branch ${branch}` : ''}`
