/** `latigo gateway`, the daemon. */
import { addDaemon } from './commands/gateway'
import { firstSignal } from './first-signal'
import { parseCommand } from './flags'
import { sessionOptions } from './options'
import type { Output } from './printer'

export async function runGateway(
  args: string[],
  output: Output,
  releaseSignals: () => void,
  managedFolders: readonly string[],
): Promise<number> {
  const flags = parseCommand<{ port?: number }>(addDaemon, args, output)
  const halted = firstSignal()
  releaseSignals()
  const { serve } = await import('../gateway')
  await serve({ base: sessionOptions(flags, managedFolders), port: flags.port, output, halted })
  return 0
}
