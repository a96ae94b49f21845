/** `latigo worker`. */
import { resolve } from 'node:path'
import { gitRoot } from '../host/git'
import type { SessionOptions } from '../runtime'
import { addWorker } from './commands/worker'
import { firstSignal } from './first-signal'
import { parseCommand } from './flags'
import { sessionOptions } from './options'
import type { Output } from './printer'

type WorkerFlags = { concurrency: number; once?: true; lease: number; stall: number }

/** A task is the whole repository's, wherever in it the worker was started. */
function atRoot(options: SessionOptions): SessionOptions {
  const fixed = (path: string) => (/^\s*[{~]/.test(path) ? path : resolve(options.cwd, path))
  return {
    ...options,
    cwd: gitRoot(options.cwd) ?? options.cwd,
    settings: options.settings && fixed(options.settings),
    agents: options.agents && fixed(options.agents),
    extraFolders: options.extraFolders.map(fixed),
    mcpConfigs: options.mcpConfigs?.map(fixed),
    pluginDirs: options.pluginDirs?.map(fixed),
  }
}

export async function runWorker(
  args: string[],
  output: Output,
  releaseSignals: () => void,
  managedFolders: readonly string[],
): Promise<number> {
  const flags = parseCommand<WorkerFlags>(addWorker, args, output)
  const halting = new AbortController()
  void firstSignal().then(() => halting.abort())
  releaseSignals()
  const { work } = await import('../worker')
  await work({
    base: atRoot(sessionOptions(flags, managedFolders)),
    concurrency: flags.concurrency,
    once: !!flags.once,
    leaseMs: flags.lease * 1000,
    stallMs: flags.stall * 1000,
    output,
    halted: halting.signal,
  })
  return 0
}
