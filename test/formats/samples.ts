// What the recorder puts into the archives, for the tests to look for.
import type { Scenario } from '../support/scenario'

export const ID = '11111111-1111-4111-8111-111111111111'
export const KEY = 'a-made-up-key-0123456789'
export const SECRET = 'a-made-up-plugin-secret'
/** A short prompt and few tools keep the archives small. */
export const SMALL = ['--system-prompt', 'Be brief.', '--allowedTools', 'Bash,Edit,Write,Workflow', '--tools']

/** A subcommand that must succeed. */
export async function latigo(s: Scenario, args: string | string[], options: Parameters<Scenario['run']>[1] = {}) {
  const run = await s.run(typeof args === 'string' ? args.split(' ') : args, { model: false, ...options })
  if (run.code !== 0) throw new Error(`latigo ${args} ended with ${run.code}: ${run.stdout}${run.stderr}`)
  return run
}
