/** Pipes to and from a child process. */
import { closeSync } from 'node:fs'
import { libc } from '../libc'

export type OpenPipe = () => { read: number; write: number }

/**
 * Real pipes. What `spawn` calls a pipe is a socket, and on Linux a socket cannot be opened
 * again by name, so `echo oops > /dev/stderr` would fail.
 */
export function pipeOpener(): OpenPipe {
  const { pipe } = libc({ pipe: { args: ['ptr'], returns: 'i32' } })
  return () => {
    const ends = new Int32Array(2)
    if (pipe(ends) !== 0) throw new Error('Could not open a pipe: too many open files.')
    const [read = -1, write = -1] = ends
    return { read, write }
  }
}

/** Reads a pipe's end until the last writer is gone or the caller stops, and closes it. */
export async function* drain(fd: number): AsyncGenerator<Uint8Array> {
  try {
    yield* Bun.file(fd).stream()
  } finally {
    closeSync(fd)
  }
}
