/** Latigo against itself, at the usual size and at ten times that. docs/growth.md describes the method. */
import type { Bench, Part } from '../../part'
import { MIB } from '../../support/memory'
import { flushDisk } from '../../support/workspace'
import { FLAT, LOADS, type Load } from './loads'

const [USUAL, TENFOLD] = ['usual', 'ten times']

async function compare(bench: Bench, { unit, usual, may, isLong, prepare }: Load): Promise<void> {
  const size = usual(bench)
  const trials = [
    { column: USUAL, ...(await prepare(bench, size)) },
    { column: TENFOLD, ...(await prepare(bench, 10 * size)) },
  ]
  flushDisk()
  const sizes = `${size.toLocaleString('en-US')} and ${(10 * size).toLocaleString('en-US')} ${unit}`
  const note = (what: string, share: number, column: string, value: number) =>
    bench.note({ label: `${sizes}: ${what}`, share, subject: TENFOLD }, column, value)

  for (let run = 0; run < (isLong ? 1 : bench.runs); run++) {
    for (const { column, job } of trials) {
      const { totalMs, cpuMs, memoryBytes } = await job()
      note('the job, ms', may.time, column, totalMs)
      note('the job, CPU ms', may.time, column, cpuMs)
      note('peak MiB', may.memory, column, memoryBytes / MIB)
    }
  }
  for (let run = 0; run < bench.runs; run++) {
    for (const { column, start } of trials) {
      const { startMs, cpuMs } = await start()
      note('start to first request, ms', FLAT, column, startMs)
      note('one-reply run, CPU ms', FLAT, column, cpuMs)
    }
  }
}

export const growth: Part = {
  name: 'growth',
  peers: [],
  async run(bench) {
    for (const load of LOADS) await compare(bench, load)
  },
}
