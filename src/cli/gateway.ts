/** `latigo gateway`, the daemon. */
import { addGateway } from './commands/gateway'
import { type Flags, newProgram } from './flags'
import { sessionOptions } from './options'
import type { Output } from './printer'

export async function runGateway(
  args: string[],
  output: Output,
  halted: Promise<unknown>,
  managedFolders: readonly string[],
): Promise<number> {
  const program = newProgram(output)
  const command = addGateway(program)
  program.parse(args, { from: 'user' })
  const flags = command.opts<Flags & { port?: number }>()
  const { serve } = await import('../gateway')
  await serve({ base: sessionOptions(flags, managedFolders), port: flags.port, output, halted })
  return 0
}
