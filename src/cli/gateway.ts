/** `latigo gateway`, the daemon. */
import { addDaemon } from './commands/gateway'
import { firstSignal } from './first-signal'
import { type Flags, newProgram } from './flags'
import { sessionOptions } from './options'
import type { Output } from './printer'

export async function runGateway(
  args: string[],
  output: Output,
  releaseSignals: () => void,
  managedFolders: readonly string[],
): Promise<number> {
  const program = newProgram(output)
  const command = addDaemon(program)
  program.parse(args, { from: 'user' })
  const flags = command.opts<Flags & { port?: number }>()
  const halted = firstSignal()
  releaseSignals()
  const { serve } = await import('../gateway')
  await serve({ base: sessionOptions(flags, managedFolders), port: flags.port, output, halted })
  return 0
}
