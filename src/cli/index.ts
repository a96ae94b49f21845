import { CommanderError } from 'commander'
import { codeOf, messageOf, UserError } from '../core/errors'
import { openStderr, openStdout } from '../host/stdio'
import { parseFlags } from './flags'
import { type Halt, runHeadless } from './headless'
import type { Output } from './printer'

const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }
const CLOSED_PIPE = 141
const COMMANDS = ['config', 'doctor', 'permissions', 'trust']

/** Messages quote servers, files and the model, none of which may drive the terminal. */
const inert = (text: string) => text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD')

function describe(error: unknown): string {
  if (error instanceof CommanderError) {
    const isProse = /^error: unknown option '[^'=]*\s/.test(error.message)
    const hint = isProse ? 'Put a prompt that starts with a dash last, after --.' : 'See latigo --help.'
    return `${error.message.replace(/^error: /, '').replace('\n', ' ')}\n${hint}`
  }
  return error instanceof UserError ? error.message : `Could not run: ${messageOf(error)}`
}

async function run(
  args: string[],
  output: Output,
  halted: Promise<Halt>,
  managedFolders: readonly string[],
): Promise<number> {
  try {
    if (COMMANDS.includes(args[0] ?? ''))
      return await (await import('./commands')).runCommand(args, output, managedFolders)
    const { flags, prompt } = parseFlags(args, output)
    return await runHeadless(flags, prompt, output, halted, managedFolders)
  } catch (error) {
    if (error instanceof CommanderError && /help|version/.test(error.code)) return error.exitCode
    output.warn(describe(error))
    return 1
  }
}

export async function main(args: string[], managedFolders: readonly string[]): Promise<number> {
  const halted = Promise.withResolvers<Halt>()
  const stderr = openStderr()
  const warn = (message: string) => stderr.write(`latigo: ${inert(message)}\n`)
  const stdout = openStdout((error) => {
    // A reader that has gone, such as `head`, wants no complaint.
    const isClosed = codeOf(error) === 'EPIPE' || codeOf(error) === 'ECONNRESET'
    if (!isClosed) warn(`Cannot write to standard output: ${messageOf(error)}`)
    halted.resolve({ code: isClosed ? CLOSED_PIPE : 1, isSilent: true })
  })
  // Once only, so that a second signal ends the process at once. The log and the watchdog can take that.
  for (const [signal, code] of Object.entries(SIGNALS))
    process.once(signal, () => halted.resolve({ code, isSilent: signal !== 'SIGINT' }))

  const code = await run(args, { out: stdout.write, warn }, halted.promise, managedFolders)
  // The run is not over until its output is taken, and that can fail, or wait for ever.
  const halt = await Promise.race([halted.promise, stdout.flushed()])
  if (!halt?.isSilent) await stdout.flushed()
  await stderr.flushed()
  return halt?.code ?? code
}
