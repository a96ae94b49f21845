/** `latigo acp`. */
import { LONGEST_TIMER_MS } from '../core/env'
import { createNeighbours } from '../runtime'
import { addAcp } from './commands/acp'
import { parseCommand } from './flags'
import { sessionOptions } from './options'
import type { Output } from './printer'

export async function runAcp(
  args: string[],
  output: Output,
  halted: Promise<{ code: number }>,
  managedFolders: readonly string[],
): Promise<number> {
  const flags = parseCommand<{ answerTimeout: number; login?: true }>(addAcp, args, output)
  if (flags.login) {
    const { runCommand } = await import('./commands')
    return Promise.race([runCommand(['auth', 'login'], output, managedFolders), halted.then(({ code }) => code)])
  }
  const options = { ...sessionOptions(flags, managedFolders), neighbours: createNeighbours() }
  const { serve } = await import('../acp')
  await serve({ options, answerMs: Math.min(flags.answerTimeout * 1000, LONGEST_TIMER_MS), output, halted })
  return 0
}
