import { call, type Scenario } from '../../support/scenario'
import { git } from '../../worktrees/helpers'

export const ALL = '--dangerously-skip-permissions'
export const EDITS = ['--permission-mode', 'acceptEdits']

type Options = Parameters<Scenario['run']>[1]

export const startWorker = (s: Scenario, args: string[], { env, ...options }: Options = {}) =>
  s.start(['worker', '--model', 'claude-sonnet-5-6', ...args], { ...options, env: env ?? {}, model: false })

/** It throws unless the worker exits with 0. */
export async function workOnce(s: Scenario, args: string[], options?: Options) {
  const run = await startWorker(s, ['--once', ...args], options).done
  if (run.code !== 0) throw new Error(`The worker exited with ${run.code}: ${run.stdout}${run.stderr}`)
  return run
}

/** The first step of a conversation. */
export const first = (step: object) => ({ ...step, breaksPrefix: true })
export const write = (file_path: string, content: string) => ({ calls: [call('Write', { file_path, content })] })
export const bash = (command: string) => ({ calls: [call('Bash', { command })] })
export const fileOn = (s: Scenario, branch: string, path: string) => git(s, 'show', `${branch}:${path}`).trim()
