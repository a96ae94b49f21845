/** The interactive terminal: how soon it takes keys, how fast it echoes them, and how still it is when idle. */
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { pendingTimers } from '../../test/support/timers'
import { type Bench, median, type Part, takeTurns } from '../part'
import { latigoAt } from '../support/agents'
import { echoDelays } from '../support/echo'
import { FLOOR } from '../support/floor'
import { type Idleness, idleFloor, watchIdle } from '../support/idle'
import { codeOf, TERMINAL } from '../support/imports'
import { atThePrompt, takeSteps } from '../support/interactive'
import type { Seat } from '../support/process'
import { commitAll, flushDisk, makeProject, newSeat } from '../support/workspace'

const ROOT = join(import.meta.dir, '../..')
const FILES = 300

function noteEcho({ note }: Bench, agent: string, when: string, delays: number[]): void {
  const slow = Math.max(...delays.toSorted((a, b) => a - b).slice(0, Math.ceil(delays.length * 0.99)))
  note({ label: `Key echo ${when}, median, ms` }, agent, median(delays))
  note({ label: `Key echo ${when}, 99th percentile, ms`, under: 16 }, agent, slow)
}

function noteIdle({ note, idleSeconds }: Bench, agent: string, { bytes, wakeUps }: Idleness): void {
  const figure = (what: string) => ({ label: `Idle for ${idleSeconds} s: ${what}` })
  note(figure('bytes written'), agent, bytes)
  if (!wakeUps) return
  note(figure('wake-ups of the main thread'), agent, wakeUps.main)
  note(figure('wake-ups of all threads'), agent, wakeUps.all)
}

const session = (bench: Bench, seat: Seat) =>
  atThePrompt(seat, async (sitting) => {
    const { name } = seat.agent
    noteEcho(bench, name, 'at step 1', await echoDelays(sitting, 'first', bench.keys))
    noteIdle(bench, name, await watchIdle(sitting.pty, bench.idleSeconds))
    if (seat.agent !== bench.latigo) return
    await takeSteps(seat, sitting, bench.history)
    const when = `after ${bench.history.toLocaleString('en-US')} steps`
    noteEcho(bench, name, when, await echoDelays(sitting, 'second', bench.keys))
  })

/** Keys may be taken before the agent can act on them, so the first request is timed too. */
const start = (seat: Seat) =>
  atThePrompt(seat, async ({ pty, startMs, ask }) => {
    let askedAt = 0
    await ask('Say hello.', ({ messages }) => {
      if (JSON.stringify(messages).includes('Say hello.')) askedAt ||= performance.now()
      return 'Hello there.'
    })
    await pty.see('Hello there.')
    return { startMs, requestMs: askedAt - pty.startedAt }
  })

/** In a build of this checkout that can count them, a second after a turn with a command. */
async function idleTimers(bench: Bench, { cwd }: Seat): Promise<number> {
  const executable = join(ROOT, 'node_modules/.cache/bench-probe/latigo')
  const script = 'import { compile } from "./bin/toolchain.mjs"; compile(process.argv[1], "test/support/main.ts")'
  execFileSync('node', ['--input-type=module', '-e', script, executable], { cwd: ROOT })
  const seat = newSeat(bench, latigoAt(executable), cwd)
  return atThePrompt(seat, async (sitting) => {
    await takeSteps(seat, sitting, 1)
    await Bun.sleep(1000)
    return pendingTimers(sitting.pty.pid, seat.home)
  })
}

export const terminal: Part = {
  name: 'terminal',
  peers: ['claude', 'pi'],
  async run(bench) {
    const seats = bench.agents
      .filter((agent) => agent.interactive)
      .map((agent) => {
        const project = makeProject(bench.scratch, Math.max(FILES, bench.history))
        commitAll(project)
        return newSeat(bench, agent, project)
      })
    flushDisk()
    // A first run fills caches and sets the home up, so it does not count.
    const warm = await takeTurns(bench, seats, 1, start)
    const started = await takeTurns(bench, warm, bench.runs, async (seat) => {
      const { startMs, requestMs } = await start(seat)
      bench.note({ label: 'Start to the first key drawn, ms', share: 0.5 }, seat.agent.name, startMs)
      bench.note({ label: 'Start to the request for a prompt typed at once, ms' }, seat.agent.name, requestMs)
    })
    await takeTurns(bench, started, 1, (seat) => session(bench, seat))
    noteIdle(bench, FLOOR, await idleFloor(bench.scratch, bench.idleSeconds))
    if (seats[0]) bench.note({ label: 'Idle: pending timers', under: 1 }, 'latigo', await idleTimers(bench, seats[0]))

    const { outside, behind } = await codeOf(TERMINAL, ROOT)
    if (outside.length + behind.length === 0) throw new Error("The bundle holds none of the terminal's code.")
    bench.note({ label: "The terminal's modules in reach of a headless run", under: 1 }, 'latigo', outside.length)
  },
}
