/** Runs commands in the user's shell, each in a process group of its own that cannot outlive Latigo. */
import { closeSync, existsSync, lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Env } from '../../core/env'
import { PROBE, type Report } from '../../core/receipt'
import { capture } from './capture'
import { type Confinement, exitCode, explained, lingering } from './confined'
import { commandScript, type Dialect, probeDefinition } from './dialects'
import { isGroupAlive } from './group'
import { drain, pipeOpener } from './pipe'
import { joinPack, makeScratch, markOf, newMarker, type Pack, startWatchdog } from './watchdog'

/** Well within what a variable may hold. Input has no limit, but holds a descriptor until garbage collection. */
const VARIABLE_CHARACTERS = 16_000

export interface Command {
  group: number
  /** Standard output and standard error, in the order written. It ends when the last writer is gone. */
  output: AsyncIterable<Uint8Array>
  /** The shell's own end. `cwd` is where it moved to, if it did. */
  exited: Promise<{ code: number; cwd: string | undefined }>
  /** What the script's probes have reported so far. */
  takeReports(): Report[]
  /** Whether any process is left in its group. */
  isAlive(): boolean
  /** Ends all that the command started, inside its group or not. */
  stop(): Promise<unknown>
}

export interface Shell {
  /** False if the user's start-up files hung or replaced the shell. */
  isCaptured: boolean
  /** `variables` are laid over the environment that the shell was opened with. */
  start(script: string, cwd: string, variables: Env, confinement?: Confinement): Promise<Command>
  close(): void
}

function takeFile(path: string): string | undefined {
  // A sandboxed command could leave a link or a pipe in its place.
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFile()) return undefined
  const content = readFileSync(path, 'utf8')
  rmSync(path)
  return content
}

/** zsh names its working directory even if that has been deleted. */
function takeFolder(file: string): string | undefined {
  const folder = takeFile(file)?.replace(/\n$/, '')
  return folder && existsSync(folder) ? folder : undefined
}

const takeReports = (file: string): Report[] =>
  [...(takeFile(file) ?? '').matchAll(/(\d+) (\d+) ([^\0]*)\0/g)].map(([, probe, code, folder = '']) => ({
    probe: Number(probe),
    code: Number(code),
    folder,
  }))

/** At the end, so that no plugin can stand in for a program of the user's. */
const withPluginPath = (env: Env): Env =>
  env.LATIGO_PLUGIN_PATH ? { ...env, PATH: `${env.PATH || '/usr/bin:/bin'}:${env.LATIGO_PLUGIN_PATH}` } : env

export async function openShell(
  dialect: Dialect,
  baseEnv: Env,
  withheld: readonly string[],
  pack?: Pack,
): Promise<Shell> {
  const openPipe = pipeOpener()
  if (pack) mkdirSync(pack.folder, { recursive: true, mode: 0o700 })
  const scratch = makeScratch(pack?.folder)
  const run = (pack?.marker ?? '') + newMarker()
  const marked = (env: Env, serial: number): Env => ({ ...env, ...markOf(run, serial) })
  const startOwn = () => startWatchdog(openPipe, `${run}=`, scratch)
  const watchdog = pack ? joinPack(pack, startOwn) : startOwn()

  const definitionsFile = join(scratch, 'definitions')
  const captured = await capture(dialect, marked(baseEnv, 0), withheld, definitionsFile)
  const env = { ...baseEnv, ...captured }
  const definitions = captured && readFileSync(definitionsFile)

  /** A command may empty the temporary folder, and so may the system, in a session of days. */
  function restoreScratch(): void {
    mkdirSync(scratch, { recursive: true, mode: 0o700 })
    if (definitions) writeFileSync(definitionsFile, definitions, { flag: 'wx' })
  }

  let started = 0
  async function start(script: string, cwd: string, variables: Env, confinement?: Confinement): Promise<Command> {
    const serial = ++started
    const cwdFile = join(confinement?.temp ?? scratch, `.cwd-${serial}`)
    const reportFile = join(confinement?.temp ?? scratch, `.checks-${serial}`)
    const probe = script.includes(PROBE) ? probeDefinition(reportFile) : ''
    const wrapper = probe + commandScript(dialect, definitions && definitionsFile, cwdFile)
    if (!existsSync(definitions ? definitionsFile : scratch)) restoreScratch()
    const isShort = script.length <= VARIABLE_CHARACTERS
    const argv = [dialect.path, ...dialect.quiet, '-c', wrapper]
    const wrapped = await confinement?.wrap(lingering(argv), { cwd, ownFolder: scratch })
    const [pipe, status] = [openPipe(), wrapped && openPipe()]
    const pipes = status ? [pipe, status] : [pipe]
    let child: Bun.Subprocess
    try {
      // Detached, it has no controlling terminal, so nothing in it can wait for the user's keys.
      child = Bun.spawn(wrapped?.argv ?? argv, {
        cwd,
        env: marked(
          { ...withPluginPath({ ...env, ...variables }), PWD: cwd, LATIGO_COMMAND: isShort ? script : '' },
          serial,
        ),
        stdio: [isShort ? 'ignore' : Buffer.from(script), pipe.write, pipe.write, ...(status ? [status.write] : [])],
        detached: true,
      })
    } catch (error) {
      for (const { read } of pipes) closeSync(read)
      void wrapped?.release()
      throw existsSync(cwd) ? error : new Error(`Not run: the working directory ${cwd} no longer exists.`)
    } finally {
      for (const { write } of pipes) closeSync(write)
    }
    const group = child.pid
    watchdog.watch(group)
    const closed = wrapped ? child.exited.finally(wrapped.release) : child.exited
    const exited = status ? exitCode(drain(status.read), closed) : closed

    let hasEnded = false
    function isAlive(): boolean {
      if (!hasEnded && !isGroupAlive(group)) {
        hasEnded = true
        watchdog.forget(group)
      }
      return !hasEnded
    }
    return {
      group,
      isAlive,
      takeReports: () => takeReports(reportFile),
      output: wrapped ? explained(drain(pipe.read), wrapped, closed) : drain(pipe.read),
      exited: exited.then((code) => ({ code, cwd: takeFolder(cwdFile) })),
      stop() {
        const reaper = startWatchdog(openPipe, `${run}=${serial}.`)
        if (isAlive()) reaper.watch(group)
        return reaper
          .release()
          .then(() => wrapped && closed)
          .then(isAlive)
      },
    }
  }

  return { isCaptured: captured !== undefined, start, close: () => void watchdog.release() }
}
