/**
 * A shell that is started while one command runs, to run the next. Starting one, and reading the user's functions,
 * takes longer than most commands do. It runs nothing until it is told to, and only ever one command.
 */
import { closeSync, writeSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import type { Env } from '../../core/env'
import type { OpenPipe } from './pipe'

interface Started {
  /** The end of a pipe that has its output. */
  output: number
}

export interface Spare<Shell> {
  /** `start` gives a shell that reads its command from `input`. */
  prepare(variables: Env, start: (input: number) => Shell): void
  /** Gives it the text. Undefined if there is none, if it was started with other variables, or if it has been killed. */
  take(variables: Env, text: string): Shell | undefined
  close(): void
}

export function createSpare<Shell extends Started>(openPipe: OpenPipe): Spare<Shell> {
  let waiting: { shell: Shell; variables: Env; input: number } | undefined

  /** Without input, it ends by itself. */
  function close(): void {
    if (waiting) for (const fd of [waiting.input, waiting.shell.output]) closeSync(fd)
    waiting = undefined
  }

  function wasGiven(input: number, text: string): boolean {
    try {
      writeSync(input, text)
      return true
    } catch {
      return false
    }
  }

  return {
    close,
    prepare(variables, start) {
      close()
      using opened = new DisposableStack()
      try {
        const { read, write } = openPipe()
        opened.defer(() => waiting || closeSync(write))
        opened.defer(() => closeSync(read))
        waiting = { shell: start(read), variables, input: write }
      } catch {
        // The next command starts its own, and reports the cause.
      }
    },
    take(variables, text) {
      if (!waiting || !isDeepStrictEqual(waiting.variables, variables) || !wasGiven(waiting.input, text)) return
      const { shell, input } = waiting
      waiting = undefined
      closeSync(input)
      return shell
    },
  }
}
