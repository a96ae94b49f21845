/** Starts an agent with nothing of the user's: no keys, no settings and no proxy. */
import { delimiter } from 'node:path'
import type { Agent } from './agents'

/** An agent, with its own home and the folder that it works in. */
export interface Seat {
  agent: Agent
  home: string
  cwd: string
  /** Kills whatever runs here. */
  signal: AbortSignal
  /** For a run that may take longer than most. */
  timeoutMs?: number
}

const TIMEOUT_MS = 300_000

/** Without the folders that `npm run` adds. */
export const SYSTEM_PATH = (process.env.PATH ?? '').replace(/^.*\/node-gyp-bin:/, '')

export function cleanEnv({ agent, home, cwd }: Seat): Record<string, string> {
  const PATH = agent.path ? agent.path + delimiter + SYSTEM_PATH : SYSTEM_PATH
  return { PATH, HOME: home, TMPDIR: `${home}/tmp`, PWD: cwd, SHELL: '/bin/bash', LANG: 'C.UTF-8' }
}

export function launch(seat: Seat, args: string[], env: Record<string, string> = {}) {
  const { agent, cwd, signal } = seat
  const startedAt = performance.now()
  const child = Bun.spawn([agent.executable, ...args], {
    cwd,
    env: { ...cleanEnv(seat), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    signal,
    timeout: seat.timeoutMs ?? TIMEOUT_MS,
    killSignal: 'SIGKILL',
  })
  async function finish() {
    const [stdout, stderr] = [child.stdout.text(), child.stderr.text()]
    const code = await child.exited
    const ms = performance.now() - startedAt
    // With that of the children that it waited for.
    const cpuMs = Number(child.resourceUsage()?.cpuTime.total) / 1000
    if (code === 0) return { ms, cpuMs, stdout: await stdout }
    const output = `${await stdout}${await stderr}`.trim().slice(-1000)
    throw new Error(`\`${agent.name} ${args.join(' ')}\` ended with ${child.signalCode ?? code}: ${output}`)
  }
  return { pid: child.pid, startedAt, done: finish() }
}
