/** Latigo's process: lines in, lines out, and how it ended. */
/** @import { Options } from './types/index.mjs' */
import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { resolve } from 'node:path'

const KEPT_STDERR = 4000
/** Time to log the turn's end, and for `SessionEnd` hooks. */
const GRACE_MS = 5000

/**
 * @typedef {object} Child
 * @property {(line: string) => Promise<void>} write Resolves once the pipe has taken it, or has broken.
 * @property {() => void} end Closes its input.
 * @property {() => void} stop
 * @property {Promise<{ code: number | null, error: Error }>} exited After its last line. `error` is for one that had more to do.
 */

/**
 * @param {string} executable
 * @param {string[]} args
 * @param {Pick<Options, 'cwd' | 'env'>} options
 * @param {{ onLine(line: string): void, onStderr(text: string): void }} readers
 * @returns {Child}
 */
export function startChild(executable, args, { cwd, env = process.env }, { onLine, onStderr }) {
  // The system would blame the executable.
  if (cwd !== undefined && !existsSync(cwd)) throw new Error(`The working directory ${cwd} does not exist.`)
  const program = executable.includes('/') ? resolve(executable) : executable
  const child = spawn(program, args, { cwd, env: { ...env, CLAUDE_CODE_SDK_READS_SESSION_STATE: '1' } })

  // Not readline, which also breaks lines at U+2028.
  let partial = ''
  child.stdout.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
    const [first, ...others] = text.split('\n')
    partial += first
    for (const next of others) {
      onLine(partial)
      partial = next
    }
  })
  let said = ''
  child.stderr.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
    said = (said + text).slice(-KEPT_STDERR)
    onStderr(text)
  })
  // Its exit tells more than EPIPE would.
  child.stdin.on('error', () => {})

  /** @type {Child['exited']} */
  const exited = new Promise((resolve) => {
    child.on('error', (cause) =>
      resolve({ code: null, error: new Error(`Cannot start ${program}: ${cause.message}`, { cause }) }),
    )
    child.on('close', (code, signal) => {
      const how = signal ? `was ended by ${signal}` : `exited with code ${code}`
      resolve({ code, error: new Error(`Latigo ${how}.\n${said.replace(/^latigo: /gm, '')}`.trim()) })
    })
  })

  let isStopping = false
  return {
    exited,
    write: (line) =>
      new Promise((resolve) => (child.stdin.writable ? child.stdin.write(`${line}\n`, () => resolve()) : resolve())),
    end: () => void child.stdin.end(),
    stop() {
      // Latigo takes a second signal as leave to skip its cleaning up.
      if (isStopping) return
      isStopping = true
      child.kill('SIGTERM')
      const timer = setTimeout(() => child.kill('SIGKILL'), GRACE_MS)
      exited.then(() => clearTimeout(timer))
    },
  }
}
