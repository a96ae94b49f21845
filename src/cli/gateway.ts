/** `latigo gateway`, the daemon. */
import { addDaemon } from './commands/gateway'
import { type Flags, newProgram } from './flags'
import { sessionOptions } from './options'
import type { Output } from './printer'

const SIGNALS = ['SIGHUP', 'SIGINT', 'SIGTERM']

/** A signal is how a daemon ends well, so the exit code is 0. A second one ends it at once. */
export const firstSignal = () =>
  new Promise<void>((resolve) => {
    function halt(): void {
      for (const signal of SIGNALS) process.off(signal, halt)
      resolve()
    }
    for (const signal of SIGNALS) process.on(signal, halt)
  })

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
