/** Runs the user's programs that take a text on stdin and answer on stdout. Nothing that they start outlives Latigo. */
import { addAbortListener } from 'node:events'
import { closeSync, mkdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Env } from '../core/env'
import { formatBytes } from '../core/text'
import type { Finished } from './process'
import { drain, pipeOpener } from './shell/pipe'
import { makeScratch, startMarking } from './shell/watchdog'

/** A process that was left in the background can hold the output open for ever. */
const DRAIN_MS = 250
/** `cat` turns the socket that `spawn` gives into a pipe, which can be opened as /dev/stdin. */
const THROUGH_PIPE = 'command -p cat 2>/dev/null | exec "$@"'

interface How {
  cwd: string
  env: Env
  /** Kills its process group. */
  signal: AbortSignal
  /** For each stream. Past it, the run rejects. */
  maxBytes: number
  onFirstLine(line: string): void
}

export interface Filters {
  run(argv: string[], input: string, how: How): Promise<Finished>
  /** A private folder, which goes when they do. */
  scratch(): string
  close(): void
}

export function openFilters(): Filters {
  const openPipe = pipeOpener()
  const scratch = makeScratch()
  const watchdog = startMarking(openPipe, scratch)

  async function run(argv: string[], input: string, { cwd, env, signal, maxBytes, onFirstLine }: How) {
    signal.throwIfAborted()
    const [out, err] = [openPipe(), openPipe()]
    let child: Bun.Subprocess<'pipe'>
    try {
      child = Bun.spawn(['/bin/sh', '-c', THROUGH_PIPE, 'sh', ...argv], {
        cwd,
        env: { ...env, PWD: cwd, ...watchdog.mark },
        stdio: ['pipe', out.write, err.write],
        detached: true,
      })
    } catch (error) {
      for (const { read } of [out, err]) closeSync(read)
      throw error
    } finally {
      for (const { write } of [out, err]) closeSync(write)
    }
    watchdog.watch(child.pid)
    let [isTooLong, hasExited] = [false, false]
    function kill(): void {
      try {
        if (!hasExited) process.kill(-child.pid, 'SIGKILL')
      } catch {
        // It has just ended.
      }
    }
    using _ = addAbortListener(signal, kill)

    async function feed(): Promise<void> {
      await Promise.all([child.stdin.write(input), child.stdin.end()])
    }
    // It need not read its input.
    feed().catch(() => {})

    async function collect(fd: number, chunks: Uint8Array[], onLine?: (line: string) => void): Promise<void> {
      let [size, hasLine] = [0, false]
      for await (const chunk of drain(fd)) {
        size += chunk.length
        isTooLong ||= size > maxBytes
        if (isTooLong) return kill()
        chunks.push(chunk)
        if (hasLine || hasExited || !chunk.includes(10)) continue
        hasLine = true
        onLine?.(Buffer.concat(chunks).toString().split('\n', 1).join())
      }
    }
    const [stdout, stderr]: [Uint8Array[], Uint8Array[]] = [[], []]
    const drained = Promise.allSettled([collect(out.read, stdout, onFirstLine), collect(err.read, stderr)])
    const code = await child.exited
    hasExited = true
    watchdog.forget(child.pid)
    await Promise.race([drained, sleep(DRAIN_MS, undefined, { ref: false })])
    if (isTooLong) throw new Error(`it printed over ${formatBytes(maxBytes)}`)
    return { code, stdout: Buffer.concat(stdout).toString(), stderr: Buffer.concat(stderr).toString() }
  }

  return {
    run,
    scratch() {
      // A command may have emptied the temporary folder.
      mkdirSync(scratch, { recursive: true, mode: 0o700 })
      return scratch
    },
    close: () => void watchdog.release(),
  }
}
