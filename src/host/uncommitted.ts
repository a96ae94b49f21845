import type { Env } from '../core/env'
import { gitOverview } from './git'

/** False too where git fails or is slow. The status's first line names the branch. */
export const hasUncommitted = async (cwd: string, env: Env): Promise<boolean> =>
  !!(await gitOverview(cwd, env))?.status.includes('\n')
