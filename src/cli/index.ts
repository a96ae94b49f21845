import { CommanderError } from 'commander'
import { messageOf, UserError } from '../core/errors'
import { openStderr, openStdout } from '../host/stdio'
import { parseFlags } from './flags'
import { type Halt, runHeadless } from './headless'

const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }
const CLOSED_PIPE = 141

/** Messages quote servers, files and the model, none of which may drive the terminal. */
const inert = (text: string) => text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD')

function describe(error: unknown): string {
  if (error instanceof CommanderError)
    return `${error.message.replace(/^error: /, '').replace('\n', ' ')}\nSee latigo --help.`
  return error instanceof UserError ? error.message : `Could not run: ${messageOf(error)}`
}

export async function main(args: string[]): Promise<number> {
  const halted = Promise.withResolvers<Halt>()
  const stdout = openStdout(() => halted.resolve({ code: CLOSED_PIPE, isSilent: true }))
  const stderr = openStderr()
  const output = { out: stdout.write, warn: (message: string) => stderr.write(`latigo: ${inert(message)}\n`) }
  // Once only, so that a second signal ends the process at once. The log and the watchdog can take that.
  for (const [signal, code] of Object.entries(SIGNALS))
    process.once(signal, () => halted.resolve({ code, isSilent: signal !== 'SIGINT' }))

  try {
    const { flags, prompt } = parseFlags(args, output)
    return await runHeadless(flags, prompt, output, halted.promise)
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return 0
    output.warn(describe(error))
    return 1
  } finally {
    await Promise.all([stdout.flushed(), stderr.flushed()])
  }
}
