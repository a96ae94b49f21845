/** The five things that grow, each with a job that depends on it. */
import { writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Bench } from '../../part'
import { chainFrom, latestLog } from '../../support/logs'
import type { Seat } from '../../support/process'
import { runSession, runShellSteps, runWritingSteps, type Session } from '../../support/session'
import { commitAll, makeProject, newSeat, proofOf } from '../../support/workspace'
import { answerOf, startToolServer, toolName } from './tool-server'

interface Trial {
  job(): Promise<Session>
  /** A run of one reply, where the job has been. */
  start(): Promise<Session>
}

export interface Load {
  unit: string
  usual(bench: Bench): number
  /** The largest ratios that the job accounts for. */
  may: { time: number; memory: number }
  /** Its job runs once, whatever `--runs` says. */
  isLong?: boolean
  prepare(bench: Bench, size: number): Trial | Promise<Trial>
}

/** No growth, but for noise. */
export const FLAT = 1.25
const HOUR_MS = 3_600_000

function repository({ scratch }: Bench, files: number): string {
  const project = makeProject(scratch, files)
  commitAll(project)
  return project
}

const seatIn = (bench: Bench, project: string): Seat => ({
  ...newSeat(bench, bench.latigo, project),
  timeoutMs: HOUR_MS,
})

const steps: Load = {
  unit: 'steps',
  usual: ({ long }) => long,
  may: { time: 10, memory: 2 },
  isLong: true,
  prepare(bench, size) {
    const seat = seatIn(bench, repository(bench, 10 * bench.long))
    return { job: () => runShellSteps(seat, size), start: () => runSession(seat, []) }
  },
}

const files: Load = {
  unit: 'files',
  usual: (bench) => Math.max(Math.round(bench.files / 10), bench.steps),
  may: { time: 10, memory: 2 },
  prepare(bench, size) {
    const project = repository(bench, size)
    let seat = seatIn(bench, project)
    return {
      job() {
        // A new home has an empty checkpoint store.
        seat = seatIn(bench, project)
        return runWritingSteps(seat, bench.steps)
      },
      start: () => runSession(seat, []),
    }
  },
}

const sessions: Load = {
  unit: 'stored sessions',
  usual: (bench) => Math.round(bench.sessions / 10),
  may: { time: FLAT, memory: FLAT },
  async prepare(bench, size) {
    const seat = seatIn(bench, repository(bench, bench.steps))
    await runShellSteps(seat, bench.steps)
    const { path, header, entries } = latestLog(seat.home)
    for (let stored = 1; stored < size; stored++) {
      const log = `${JSON.stringify(header)}\n${chainFrom(null)(entries)}`
      writeFileSync(join(dirname(path), `${crypto.randomUUID()}.jsonl`), log)
    }
    return {
      job: () => runShellSteps(seat, bench.steps),
      // The start that has to choose among them.
      async start() {
        const session = await runSession(seat, [], { resume: true })
        if (JSON.stringify(session.first.messages).includes(proofOf(bench.steps - 1))) return session
        throw new Error('It did not continue a stored session.')
      },
    }
  },
}

const tools: Load = {
  unit: 'MCP tools',
  usual: (bench) => bench.tools,
  may: { time: FLAT, memory: FLAT },
  prepare(bench, size) {
    const { latigo } = bench
    const config = { mcpServers: { records: { type: 'http', url: startToolServer(size, bench.signal) } } }
    const flags = ['mcp__records', '--mcp-config', JSON.stringify(config)]
    const seat: Seat = {
      ...seatIn(bench, repository(bench, bench.steps)),
      agent: { ...latigo, args: (prompt, resume) => [...latigo.args(prompt, resume), ...flags] },
    }
    const calls = Array.from({ length: bench.steps }, (_, step) => {
      const [name, query] = [toolName(size - 1 - (step % size)), crypto.randomUUID()]
      const call = { name: 'CallTool', input: { name: `mcp__records__${name}`, input: { query } } }
      return { call, proof: answerOf(name, query) }
    })
    return { job: () => runSession(seat, calls), start: () => runSession(seat, []) }
  },
}

const output: Load = {
  unit: 'MB of output',
  usual: ({ outputMb }) => outputMb,
  may: { time: 10, memory: FLAT },
  prepare(bench, size) {
    const seat = seatIn(bench, repository(bench, bench.steps))
    // The sum is in no command, and is printed only if all that comes before it was taken.
    const command = `yes 'One more line of a build that says far too much.' | head -c ${size * 1e6} && echo " end-$((${size} + 1))."`
    const call = { name: 'Bash', input: { command, timeout: 600_000 } }
    return { job: () => runSession(seat, [{ call, proof: `end-${size + 1}.` }]), start: () => runSession(seat, []) }
  },
}

export const LOADS = [steps, files, sessions, tools, output]
