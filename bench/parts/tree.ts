/** What checkpoints cost in a large tree. */
import { rmSync } from 'node:fs'
import { type Bench, median, type Part, takeTurns } from '../part'
import type { Seat } from '../support/process'
import { runWritingSteps } from '../support/session'
import { commitAll, flushDisk, makeProject, newSeat } from '../support/workspace'

const LAYOUTS = [
  { where: 'in git', isRepository: true, firstMs: 500 },
  { where: 'outside git', isRepository: false, firstMs: 1000 },
]

async function round(bench: Bench, { where, firstMs }: (typeof LAYOUTS)[number], seat: Seat): Promise<void> {
  const tree = `${bench.files.toLocaleString('en-US')} files ${where}`
  const { name } = seat.agent
  const cold = await runWritingSteps(seat, bench.steps)
  const [first = Number.NaN, ...later] = cold.stepMs
  bench.note({ label: `${tree}: first writing step, ms`, under: firstMs }, name, first)
  // Shows any work that was moved ahead of the first request.
  bench.note({ label: `${tree}: start-up and that step, ms` }, name, cold.startMs + first)
  bench.note({ label: `${tree}: later writing step, ms`, under: 20 }, name, median(later))
  const warm = await runWritingSteps(seat, 1)
  bench.note({ label: `${tree}: first step of a second run, ms`, under: firstMs }, name, median(warm.stepMs))
}

export const tree: Part = {
  name: 'tree',
  peers: ['pi'],
  async run(bench) {
    for (const layout of LAYOUTS) {
      const project = makeProject(bench.scratch, bench.files)
      if (layout.isRepository) commitAll(project)
      const entrants = bench.agents.map((agent) => ({ agent }))
      await takeTurns(bench, entrants, bench.runs, async ({ agent }) => {
        // A new home has an empty checkpoint store.
        const seat = newSeat(bench, agent, project)
        flushDisk()
        await round(bench, layout, seat)
        rmSync(seat.home, { recursive: true, force: true, maxRetries: 5 })
      })
    }
  },
}
