/** The standard streams, without `process.stdout`, whose first use costs more than the rest of start-up. */
import { isatty } from 'node:tty'

export interface Writer {
  /** Returns at once: a slow reader must not hold up the agent. */
  write(text: string): void
  flushed(): Promise<void>
}

function writerFor(file: Bun.BunFile, onClosed: () => void): Writer {
  let sink: Bun.FileSink | undefined
  let queue = Promise.resolve()
  return {
    write(text) {
      queue = queue
        .then(async () => {
          sink ??= file.writer()
          await sink.write(text)
          await sink.flush()
        })
        .catch(onClosed)
    },
    flushed: () => queue,
  }
}

export const openStdout = (onClosed: () => void): Writer => writerFor(Bun.stdout, onClosed)
export const openStderr = (): Writer => writerFor(Bun.stderr, () => {})

export const openStdin = (): ReadableStream<Uint8Array> | undefined => (isatty(0) ? undefined : Bun.stdin.stream())
