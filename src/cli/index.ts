import { CommanderError } from 'commander'
import { codeOf, messageOf, UserError } from '../core/errors'
import { clip } from '../core/text'
import { isTerminal, openStdout } from '../host/stdio'
import { type Flags, parseFlags } from './flags'
import { type Halt, runHeadless } from './headless'
import { terminalOptions } from './options'
import type { Output } from './printer'
import { openMessages } from './stderr'
import { isCommand, refuseCommand, saysPrint } from './subcommands'

const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 }
const CLOSED_PIPE = 141

interface Signals {
  halted: Promise<Halt>
  /** For a surface that handles them itself. */
  release(): void
}

const isInteractive = ({ print, outputFormat, inputFormat, jsonSchema, initOnly }: Flags) =>
  !print && !initOnly && outputFormat === 'text' && inputFormat === 'text' && !jsonSchema && isTerminal()

function hintFor({ code, message }: CommanderError, [first, second]: string[]): string {
  if (/^error: unknown option '[^'=]*\s/.test(message)) return 'Put a prompt that starts with a dash last, after --.'
  if (code === 'commander.unknownOption' && first === 'mcp' && second === 'add')
    return "If it is the server's own, put -- ahead of the command: latigo mcp add NAME -- npx -y PACKAGE"
  return 'See latigo --help.'
}

function describe(error: unknown, args: string[]): string {
  if (error instanceof CommanderError) {
    // A long value would bury the cause, which comes after it.
    const message = error.message.replace(/(?<= argument ').*(?=' is invalid)/s, (value) => clip(value, 60))
    return `${message.replace(/^error: /, '').replace('\n', ' ')}\n${hintFor(error, args)}`
  }
  return error instanceof UserError ? error.message : `Could not run: ${messageOf(error)}`
}

async function run(
  args: string[],
  output: Output,
  signals: Signals,
  managedFolders: readonly string[],
): Promise<number> {
  const { halted } = signals
  try {
    const isPrompt = saysPrint(args)
    if (args[0] === 'help' && !isPrompt)
      return await run(isCommand(args[1]) ? [...args.slice(1), '--help'] : ['--help'], output, signals, managedFolders)
    if (args[0] === 'acp') return await (await import('./acp')).runAcp(args, output, halted, managedFolders)
    if (args[0] === 'gateway' && !/^\w/.test(args[1] ?? '') && !args.includes('--help') && !args.includes('-h'))
      return await (await import('./gateway')).runGateway(args, output, signals.release, managedFolders)
    if (args[0] === 'worker' && !args.includes('--help') && !args.includes('-h'))
      return await (await import('./worker')).runWorker(args, output, signals.release, managedFolders)
    if (isCommand(args[0])) {
      if (args[0] === 'attach') signals.release()
      const { runCommand } = await import('./commands')
      return await Promise.race([runCommand(args, output, managedFolders), halted.then(({ code }) => code)])
    }
    // Before parsing, since a command's own options are unknown here, and after, since options can come ahead of it.
    if (!isPrompt) refuseCommand(args[0])
    const { flags, words } = parseFlags(args, output)
    if (!isPrompt) refuseCommand(words[0])
    if (flags.bg)
      return await (await import('./background')).runBackground({ args, flags, words, output, halted, managedFolders })
    if (isInteractive(flags)) {
      const options = terminalOptions(flags, managedFolders)
      const { runTerminal } = await import('../tui')
      signals.release()
      return await runTerminal({
        options,
        prompt: words.join(' '),
        isPlain: !!flags.plain,
        picks: flags.resume === true,
      })
    }
    return await runHeadless(flags, words.join(' '), output, halted, managedFolders)
  } catch (error) {
    if (error instanceof CommanderError && /help|version/.test(error.code)) return error.exitCode
    output.warn(describe(error, args))
    return 1
  }
}

export async function main(args: string[], managedFolders: readonly string[]): Promise<number> {
  const halted = Promise.withResolvers<Halt>()
  const { warn, wait, flushed } = openMessages()
  const stdout = openStdout((error) => {
    // A reader that has gone, such as `head`, wants no complaint.
    const isClosed = codeOf(error) === 'EPIPE' || codeOf(error) === 'ECONNRESET'
    if (!isClosed) warn(`Cannot write to standard output: ${messageOf(error)}`)
    halted.resolve({ code: isClosed ? CLOSED_PIPE : 1, isSilent: true })
  })
  function onSignal(signal: keyof typeof SIGNALS): void {
    halted.resolve({ code: SIGNALS[signal], isSilent: signal !== 'SIGINT' })
    // A second signal ends the process at once, which the log and the watchdog can take. Not by `once`: proper-lockfile
    // listens too, and kills the process if it finds itself the only listener.
    setImmediate(() => process.off(signal, onSignal))
  }
  for (const signal of Object.keys(SIGNALS)) process.on(signal, onSignal)
  const release = () => {
    for (const signal of Object.keys(SIGNALS)) process.off(signal, onSignal)
  }

  const code = await run(args, { out: stdout.write, warn, wait }, { halted: halted.promise, release }, managedFolders)
  // The run is not over until its output is taken, and that can fail, or wait for ever.
  const halt = await Promise.race([halted.promise, stdout.flushed()])
  if (!halt?.isSilent) await stdout.flushed()
  await flushed()
  return halt?.code ?? code
}
