/** Long-lived programs, such as MCP and language servers. */
import type { Env } from '../core/env'
import { pipeOpener } from './shell/pipe'
import { startMarking } from './shell/watchdog'

/** A process that escaped the watchdog can hold the pipes open for ever. */
const DRAIN_MS = 1000

export interface ServerProcess {
  write(text: string): void
  /** Says how, once its output has been read. */
  ended: Promise<string>
  stop(): void
}

interface Options {
  cwd: string
  env: Env
  onStdout(text: string): void
  onStderr(text: string): void
}

async function pump(stream: ReadableStream<Uint8Array>, take: (text: string) => void): Promise<void> {
  const decoder = new TextDecoder()
  for await (const chunk of stream) take(decoder.decode(chunk, { stream: true }))
}

/** A program that is spoken to over its standard streams. It and all that it starts end with Latigo, however that dies. */
export function startServerProcess(command: string[], { cwd, env, onStdout, onStderr }: Options): ServerProcess {
  const watchdog = startMarking(pipeOpener())
  using unlessStarted = new DisposableStack()
  unlessStarted.defer(watchdog.release)
  const child = Bun.spawn(command, {
    cwd,
    env: { ...env, ...watchdog.mark },
    stdio: ['pipe', 'pipe', 'pipe'],
    // Ctrl-C is meant for the reply, not for the server.
    detached: true,
  })
  unlessStarted.move()
  watchdog.watch(child.pid)

  const drained = Promise.allSettled([pump(child.stdout, onStdout), pump(child.stderr, onStderr)])
  /** A pipe breaks only when the program is ending, and `ended` says how. */
  const feed = (use: () => unknown) => void Promise.try(use).catch(() => {})
  return {
    write: (text) => feed(() => Promise.all([child.stdin.write(text), child.stdin.flush()])),
    ended: child.exited.then(async () => {
      watchdog.release()
      await Promise.race([drained, Bun.sleep(DRAIN_MS)])
      return child.signalCode ? `was ended by ${child.signalCode}` : `exited with code ${child.exitCode}`
    }),
    stop() {
      feed(() => child.stdin.end())
      watchdog.release()
    },
  }
}
