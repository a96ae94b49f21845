/** The terminal on the standard streams. */
import type { Env } from '../core/env'

/** How long the exit waits for another program. */
const PATIENCE_MS = 1000

interface Listener {
  onText(text: string): void
  onResize(): void
  /** SIGINT, unless it was meant for a program that has been lent the terminal. */
  onInterrupt(): void
  /** The input has ended: by Ctrl+D in line mode, or because the terminal is gone. */
  onEnd(): void
}

export interface Tty {
  size(): { columns: number; rows: number }
  write(text: string): void
  /** In raw mode each key comes at once and is not echoed. Otherwise the terminal edits a line, and sends it whole. */
  setRaw(isRaw: boolean): void
  /** Gives the terminal to a shell command until that ends, and returns its exit code. */
  lend(script: string, args: string[], env: Env): Promise<number>
  /** Ends the command that has been lent the terminal, if there is one. */
  recall(): Promise<void>
  /** Stops Latigo as Ctrl+Z would, and returns once it is continued. */
  suspend(): void
  /** Resolves when all is written, or the terminal has stopped reading. */
  close(): Promise<void>
}

export type OpenTty = typeof openTty

export const terminalSize: Tty['size'] = () => ({
  columns: process.stdout.columns || 80,
  rows: process.stdout.rows || 24,
})

/** `lastWords` are written by another process, should this one die before `close`, even by `kill -9`. */
export function openTty({ onText, onResize, onInterrupt, onEnd }: Listener, lastWords = ''): Tty {
  const { stdin, stdout } = process
  stdin.setEncoding('utf8').on('data', onText).on('end', onEnd).on('error', onEnd)
  stdout.on('resize', onResize).on('error', onEnd)
  let borrower: Bun.Subprocess | undefined
  process.on('SIGINT', () => borrower || onInterrupt())
  const heir =
    lastWords &&
    Bun.spawn(['/bin/sh', '-c', 'read -r _ || printf %s "$0"', lastWords], {
      cwd: '/',
      env: {},
      stdio: ['pipe', 'inherit', 'ignore'],
      detached: true,
    })
  // The size may have changed while another program had the terminal, and only that one was told.
  const measure = () => process.kill(process.pid, 'SIGWINCH')

  return {
    size: terminalSize,
    write: (text) => void stdout.write(text),
    setRaw: (isRaw) => void stdin.setRawMode(isRaw),
    async lend(script, args, env) {
      stdin.pause()
      try {
        borrower = Bun.spawn(['/bin/sh', '-c', script, 'sh', ...args], {
          env,
          stdio: ['inherit', 'inherit', 'inherit'],
        })
        return await borrower.exited
      } finally {
        borrower = undefined
        stdin.resume()
        measure()
      }
    },
    async recall() {
      borrower?.kill()
      if (borrower) await Promise.race([borrower.exited, Bun.sleep(PATIENCE_MS)])
    },
    suspend() {
      process.kill(0, 'SIGTSTP')
      measure()
    },
    async close() {
      stdin.pause()
      if (heir) heir.kill('SIGKILL')
      await Promise.race([new Promise((resolve) => stdout.write('', resolve)), Bun.sleep(PATIENCE_MS)])
    },
  }
}
