import type { Env } from '../core/env'

interface RunOptions {
  cwd: string
  env: Env
  signal?: AbortSignal
  timeoutMs: number
  /** The program is stopped once it has printed this much. */
  maxBytes: number
}

export interface Finished {
  /** Null if it was stopped. */
  code: number | null
  stdout: string
  stderr: string
}

export const which = (program: string, env: Env): string | undefined =>
  Bun.which(program, { PATH: env.PATH ?? '/usr/bin:/bin' }) ?? undefined

/** Runs a short-lived helper such as git or ripgrep. No shell sees the arguments. */
export async function run(command: string[], { cwd, env, signal, timeoutMs, maxBytes }: RunOptions): Promise<Finished> {
  const child = Bun.spawn(command, {
    cwd,
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: timeoutMs,
    maxBuffer: maxBytes,
    killSignal: 'SIGKILL',
    ...(signal && { signal }),
  })
  const [stdout, stderr] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited])
  return { code: child.exitCode, stdout, stderr }
}
