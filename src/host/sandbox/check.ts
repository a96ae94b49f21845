import type { Env } from '../../core/env'
import { type Problem, startSandbox } from './index'
import type { Setup } from './limits'

/** Starts the sandbox, runs a command in it and stops it again. Undefined if all that worked. */
export async function sandboxProblem(env: Env, setup: Setup = {}): Promise<Problem | undefined> {
  const started = await startSandbox(env, setup)
  if ('problem' in started) return started
  await started.close()
  return undefined
}
