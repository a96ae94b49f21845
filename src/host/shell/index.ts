/** Runs commands in the user's shell, each in a process group of its own that cannot outlive Latigo. */
import { closeSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Env } from '../../core/env'
import { PROBE, type Report } from '../../core/receipt'
import { capture } from './capture'
import { type Confinement, exitCode, explained, lingering, type Wrapped } from './confined'
import { commandScript, type Dialect, probeDefinition, waitingScript } from './dialects'
import { isGroupAlive } from './group'
import { notesIn, takeFolder, takeReports } from './notes'
import { drain, pipeOpener } from './pipe'
import { createSpare } from './spare'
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

interface How {
  cwd: string
  variables: Env
  input: 'ignore' | Buffer | number
  withStatus?: boolean
}

interface Spawned {
  serial: number
  child: Bun.Subprocess
  output: number
  status: number | undefined
  wrapped?: Wrapped | undefined
}

/** A spare has no probes, and reads a NUL as the command's end. */
const suitsSpare = (script: string) =>
  script.length <= VARIABLE_CHARACTERS && !script.includes(PROBE) && !script.includes('\0')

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

  const spare = createSpare<Spawned>(openPipe)

  /** A command may empty the temporary folder, and so may the system, in a session of days. */
  function restoreScratch(): void {
    // It may have come too late for the definitions.
    spare.close()
    mkdirSync(scratch, { recursive: true, mode: 0o700 })
    if (definitions) writeFileSync(definitionsFile, definitions, { flag: 'wx' })
  }

  const notesOf = (serial: number, confinement?: Confinement) => notesIn(confinement?.temp ?? scratch, serial)
  const argvOf = (wrapper: string) => [dialect.path, ...dialect.quiet, '-c', wrapper]
  let started = 0

  function spawn(argv: string[], serial: number, { cwd, variables, input, withStatus }: How): Spawned {
    const [pipe, status] = [openPipe(), withStatus ? openPipe() : undefined]
    const pipes = status ? [pipe, status] : [pipe]
    try {
      // Detached, it has no controlling terminal, so nothing in it can wait for the user's keys.
      const child = Bun.spawn(argv, {
        cwd,
        env: marked({ ...withPluginPath({ ...env, ...variables }), PWD: cwd }, serial),
        stdio: [input, pipe.write, pipe.write, ...(status ? [status.write] : [])],
        detached: true,
      })
      return { serial, child, output: pipe.read, status: status?.read }
    } catch (error) {
      for (const { read } of pipes) closeSync(read)
      throw existsSync(cwd) ? error : new Error(`Not run: the working directory ${cwd} no longer exists.`)
    } finally {
      for (const { write } of pipes) closeSync(write)
    }
  }

  async function startAnew(script: string, cwd: string, variables: Env, confinement?: Confinement): Promise<Spawned> {
    const serial = ++started
    const { cwdFile, reportFile } = notesOf(serial, confinement)
    const probe = script.includes(PROBE) ? probeDefinition(reportFile) : ''
    const argv = argvOf(probe + commandScript(dialect, definitions && definitionsFile, cwdFile))
    const wrapped = await confinement?.wrap(lingering(argv), { cwd, ownFolder: scratch })
    const isShort = script.length <= VARIABLE_CHARACTERS
    try {
      const spawned = spawn(wrapped?.argv ?? argv, serial, {
        cwd,
        variables: { ...variables, LATIGO_COMMAND: isShort ? script : '' },
        input: isShort ? 'ignore' : Buffer.from(script),
        withStatus: !!wrapped,
      })
      return { ...spawned, wrapped }
    } catch (error) {
      void wrapped?.release()
      throw error
    }
  }

  const prepare = (variables: Env) =>
    spare.prepare(variables, (input) => {
      const serial = ++started
      const argv = argvOf(waitingScript(dialect, definitions && definitionsFile, notesOf(serial).cwdFile))
      return spawn(argv, serial, { cwd: '/', variables, input })
    })

  async function start(script: string, cwd: string, variables: Env, confinement?: Confinement): Promise<Command> {
    if (!existsSync(definitions ? definitionsFile : scratch)) restoreScratch()
    // A daemon would keep a spare for each of hundreds of sessions.
    const isPlain = !pack && !confinement && suitsSpare(script)
    const taken = isPlain && existsSync(cwd) && spare.take(variables, `${cwd}\0${script}\0`)
    const { serial, child, output, status, wrapped } = taken || (await startAnew(script, cwd, variables, confinement))
    const { cwdFile, reportFile } = notesOf(serial, confinement)
    const group = child.pid
    watchdog.watch(group)
    if (isPlain) prepare(variables)
    const closed = wrapped ? child.exited.finally(wrapped.release) : child.exited
    const exited = status ? exitCode(drain(status), closed) : closed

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
      output: wrapped ? explained(drain(output), wrapped, closed) : drain(output),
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

  return {
    isCaptured: captured !== undefined,
    start,
    close() {
      spare.close()
      void watchdog.release()
    },
  }
}
