/** What each harness itself costs, on the same scripted work. */
import { join } from 'node:path'
import { type Bench, median, type Part, THIRD, takeTurns } from '../part'
import { PEER_NAMES } from '../support/agents'
import { floorAgent } from '../support/floor'
import { MIB } from '../support/memory'
import { launch, type Seat } from '../support/process'
import { runSession, runShellSteps, runWritingSteps, stepsOf } from '../support/session'
import { commitAll, makeProject, newSeat } from '../support/workspace'

const FILES = 300

async function round({ steps, note }: Bench, seat: Seat): Promise<void> {
  const { name, read } = seat.agent
  const version = await launch(seat, ['--version']).done
  if (!/\d+\.\d+/.test(version.stdout)) throw new Error('It printed no version.')
  note({ label: '`--version`, ms', share: 0.8 }, name, version.ms)

  const reply = await runSession(seat, [])
  note({ label: 'Start to first request, ms', share: THIRD }, name, reply.startMs)
  note({ label: 'One-reply run, ms', share: THIRD }, name, reply.totalMs)
  note({ label: 'First request, KB', under: 16 }, name, reply.first.bytes / 1000)

  const shell = await runShellSteps(seat, steps)
  note({ label: `${steps} shell steps, whole run, ms`, share: THIRD }, name, shell.totalMs)
  note({ label: `${steps} shell steps, peak MiB`, share: 0.5 }, name, shell.memoryBytes / MIB)
  note({ label: 'Shell step, ms', share: 0.5 }, name, median(shell.stepMs))

  const writing = await runWritingSteps(seat, steps)
  note({ label: 'Shell step that writes, ms', share: 1 }, name, median(writing.stepMs))

  if (!read) return
  const reading = await runSession(
    seat,
    stepsOf(steps, (path) => read(join(seat.cwd, path))),
  )
  note({ label: 'Read step, ms', share: THIRD }, name, median(reading.stepMs))
}

export const race: Part = {
  name: 'race',
  peers: PEER_NAMES,
  async run(bench) {
    const seats = [...bench.agents, floorAgent(bench.scratch)].map((agent) => {
      const project = makeProject(bench.scratch, Math.max(FILES, bench.steps))
      commitAll(project)
      return newSeat(bench, agent, project)
    })
    // A first run fills caches and sets the home up, so it does not count.
    const warm = await takeTurns(bench, seats, 1, (seat) => round({ ...bench, note() {} }, seat))
    await takeTurns(bench, warm, bench.runs, (seat) => round(bench, seat))
  },
}
