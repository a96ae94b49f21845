/** Finds and runs short-lived programs. */
import type { Env } from '../core/env'

interface RunOptions {
  cwd: string
  env: Env
  signal?: AbortSignal
  timeoutMs: number
  /** The program is stopped once it has printed this much. */
  maxBytes: number
  /** Ends it when Latigo dies, even by `kill -9`. It costs a shell, and the program has no terminal. */
  isTethered?: boolean
}

export interface Finished {
  /** Null if it was stopped. */
  code: number | null
  stdout: string
  stderr: string
}

export const which = (program: string, env: Env): string | undefined =>
  Bun.which(program, { PATH: env.PATH ?? '/usr/bin:/bin' }) ?? undefined

/** Runs its arguments, while a reader waits for the pipe from Latigo to close and then kills the whole group. */
const TETHER = `exec 3<&0 </dev/null
{ read -r _ <&3; kill -KILL -$$; } >/dev/null 2>&1 &
"$@" 3<&-
code=$?
{ kill -KILL $!; wait; } 2>/dev/null
exit $code`

/** Runs a short-lived helper such as git or ripgrep. No shell interprets the arguments. */
export async function run(
  command: string[],
  { cwd, env, signal, timeoutMs, maxBytes, isTethered = false }: RunOptions,
): Promise<Finished> {
  const child = Bun.spawn(isTethered ? ['/bin/sh', '-c', TETHER, 'sh', ...command] : command, {
    cwd,
    env,
    stdio: [isTethered ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    detached: isTethered,
    timeout: timeoutMs,
    maxBuffer: maxBytes,
    killSignal: 'SIGKILL',
    ...(signal && { signal }),
  })
  // A timeout or an abort kills only the shell, and the reader sees to the rest.
  const ended = child.exited.then(() => child.stdin?.end())
  const [stdout, stderr] = await Promise.all([child.stdout.text(), child.stderr.text(), ended])
  return { code: child.exitCode, stdout, stderr }
}
