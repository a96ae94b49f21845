import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { afterThisTest } from './setup'
import { until } from './system'

export type Run = {
  code: number | null
  signal: NodeJS.Signals | null
  stdout: string
  stderr: string
  /** Standard output as one JSON value. */
  readonly json: any
  /** Standard output as JSON lines. */
  readonly frames: any[]
}

export type ProcessOptions = {
  cwd: string
  env: Record<string, string | undefined>
  /** What to send before closing standard input, or 'open' for a pipe that stays open. */
  stdin?: string | Uint8Array | undefined
}

/** Starts a process that cannot outlive the test. */
export function startProcess(executable: string, args: string[], { cwd, env, stdin }: ProcessOptions) {
  const child = spawn(executable, args, {
    cwd,
    env: Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined)),
    stdio: [stdin === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    // Its own process group, to be killed as one, and no controlling terminal, whoever runs the tests.
    detached: true,
  })
  const pid = child.pid as number
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.setEncoding('utf8').on('data', (text) => {
      output[name] += text
    })
  }
  // A process may exit without reading its input; its exit code tells the test more than EPIPE would.
  child.stdin?.on('error', () => {})
  if (stdin !== 'open') child.stdin?.end(stdin)

  const describe = () => `stdout: ${output.stdout.slice(-2000)}\nstderr: ${output.stderr.slice(-2000)}`
  const parse = (text: string) => {
    try {
      return JSON.parse(text)
    } catch {
      throw new Error(`Not JSON: ${text.slice(0, 200)}\n${describe()}`)
    }
  }
  const completeLines = () => output.stdout.split('\n').slice(0, -1)

  let finished = false
  const done = once(child, 'close').then(([code, signal]): Run => {
    finished = true
    return {
      code,
      signal,
      ...output,
      get json() {
        return parse(output.stdout)
      },
      get frames() {
        return output.stdout ? output.stdout.replace(/\n$/, '').split('\n').map(parse) : []
      },
    }
  })

  afterThisTest(async () => {
    if (finished || !pid) return
    killGroup(pid)
    await until(() => child.exitCode !== null || child.signalCode !== null)
  })

  return {
    pid,
    child,
    done,
    /** What the process has printed so far. */
    output,
    /** Sends one line; anything but a string goes as JSON. */
    write(line: string | object) {
      if (!child.stdin) throw new Error("Start the process with stdin: 'open' to write to it")
      child.stdin.write(`${typeof line === 'string' ? line.replace(/\n$/, '') : JSON.stringify(line)}\n`)
    },
    end: () => void child.stdin?.end(),
    kill: (signal: NodeJS.Signals = 'SIGTERM') => child.kill(signal),
    /** The first JSON line, past or future, that `predicate` accepts. */
    frame: (predicate: (frame: any) => unknown): Promise<any> =>
      until(() => {
        const frame = completeLines().map(parse).find(predicate)
        if (!frame && finished) throw new Error(`The process ended without a frame for ${predicate}\n${describe()}`)
        return frame
      }),
  }
}

function killGroup(leader: number) {
  try {
    process.kill(-leader, 'SIGKILL')
  } catch {
    // The whole group has exited already.
  }
}
