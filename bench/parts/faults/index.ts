/** A mixed task under seeded faults. docs/toughness.md describes the method. */
import { messageOf } from '../../../src/core/errors'
import type { Bench, Part } from '../../part'
import { planFor } from './plan'
import { runTrial } from './trial'
import { judge, OUTCOMES, type Outcome } from './verdict'

/** A run waits more than it works. */
const AT_ONCE = 6

interface Result {
  kinds: string[]
  outcome: Outcome
}

async function trySeed(bench: Bench, seed: number): Promise<Result> {
  const plan = await planFor(seed)
  const trial = await runTrial(bench, plan)
  const kinds = trial.struck.map(({ kind }) => kind)
  if (bench.seeds === 1) console.error(JSON.stringify({ plan, ...trial }, null, 2))
  try {
    return { kinds, outcome: judge(trial) }
  } catch (error) {
    const replay = `Replay it with: npm run bench -- faults --first-seed ${seed} --seeds 1`
    bench.fail(
      bench.latigo.name,
      `Seed ${seed} (${plan.protocol}; ${kinds.join(', ')}): ${messageOf(error)}\n${replay}`,
    )
    return { kinds, outcome: 'failed' }
  }
}

export const faults: Part = {
  name: 'faults',
  peers: [],
  async run(bench) {
    const seeds = Array.from({ length: bench.seeds }, (_, at) => bench.firstSeed + at)
    const results: Result[] = []
    const work = async () => {
      for (let seed = seeds.shift(); seed !== undefined; seed = seeds.shift()) results.push(await trySeed(bench, seed))
    }
    await Promise.all(Array.from({ length: AT_ONCE }, work))

    const kinds = [...new Set(results.flatMap((result) => result.kinds))].sort()
    const groups = [
      ...kinds.map((kind) => [kind, results.filter((result) => result.kinds.includes(kind))] as const),
      ['no fault struck', results.filter((result) => result.kinds.length === 0)] as const,
      ['all runs', results] as const,
    ]
    for (const [name, own] of groups)
      for (const outcome of OUTCOMES) {
        const count = own.filter((result) => result.outcome === outcome).length
        bench.note({ label: `${name}: ${outcome}` }, bench.latigo.name, count)
      }
  },
}
