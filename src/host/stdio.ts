/** The standard streams, without `process.stdout`, whose first use costs more than the rest of start-up. */
import { isatty } from 'node:tty'
import { messageOf, UserError } from '../core/errors'

export interface Writer {
  /** Returns at once: a slow reader must not hold up the agent. */
  write(text: string): void
  flushed(): Promise<void>
}

function writerFor(file: Bun.BunFile, onError: (error: unknown) => void): Writer {
  let isBroken = false
  let sink: Bun.FileSink | undefined
  let queue = Promise.resolve()
  return {
    write(text) {
      queue = queue
        .then(async () => {
          if (isBroken) return
          sink ??= file.writer()
          await sink.write(text)
          await sink.flush()
        })
        .catch((error) => {
          isBroken = true
          onError(error)
        })
    },
    flushed: () => queue,
  }
}

export const openStdout = (onError: (error: unknown) => void): Writer => writerFor(Bun.stdout, onError)
export const openStderr = (): Writer => writerFor(Bun.stderr, () => {})

export const isTyped = (): boolean => isatty(0)
export const isTerminal = (): boolean => isatty(0) && isatty(1)
export const isOutputTerminal = (): boolean => isatty(1)
export const isErrorTerminal = (): boolean => isatty(2)

/** Yields nothing from a terminal. */
export async function* readStdin(): AsyncGenerator<Uint8Array, undefined> {
  try {
    if (!isatty(0)) yield* Bun.stdin.stream()
  } catch (error) {
    throw new UserError(`Cannot read standard input: ${messageOf(error)}`)
  }
}

/** One line, from a terminal or a pipe. Undefined at the end of the input. */
export async function readAnswer(): Promise<string | undefined> {
  const { createInterface } = await import('node:readline')
  for await (const line of createInterface({ input: process.stdin })) return line
  return undefined
}
