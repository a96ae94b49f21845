/** Parts of Latigo that run in a process of their own. */
import type { Env } from '../core/env'
import { dependencyFile } from './app'

const KEPT_STDERR = 4000

export interface Ending {
  code: number | null
  signal: string | number | null
  /** The last of it. */
  stderr: string
}

export interface Sidecar<Sent> {
  send(message: Sent): void
  ended: Promise<Ending>
  kill(): void
}

/**
 * Runs one of Latigo's own source files in a Bun of its own, where native addons can load. The program must end itself
 * on `disconnect`, which is how it hears that Latigo was killed. `cwd` must be Latigo's: Bun obeys a bunfig.toml there.
 */
export function startSidecar<Sent, Heard>(
  program: string,
  { cwd, env, onMessage }: { cwd: string; env: Env; onMessage(message: Heard): void },
): Sidecar<Sent> {
  const child = Bun.spawn([process.execPath, '--no-install', '--no-env-file', dependencyFile(program)], {
    cwd,
    env: { ...env, BUN_BE_BUN: '1', BUN_RUNTIME_TRANSPILER_CACHE_PATH: '0' },
    stdio: ['ignore', 'ignore', 'pipe'],
    // Ctrl-C is meant for the reply, not for the process.
    detached: true,
    ipc: (message) => onMessage(message),
  })
  async function ending(): Promise<Ending> {
    let stderr = ''
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream()))
      stderr = (stderr + text).slice(-KEPT_STDERR)
    await child.exited
    return { code: child.exitCode, signal: child.signalCode, stderr }
  }
  return {
    send(message) {
      try {
        child.send(message)
      } catch {
        // It has ended, and `ended` says how.
      }
    },
    ended: ending(),
    kill: () => child.kill('SIGKILL'),
  }
}
