/** The work board: a graph finished while things break, eight slots beside one, and the time of a claim. */
import { startPostgres } from '../../../test/board/postgres'
import type { Part } from '../../part'
import { timeClaims } from './claims'
import { compareSlots } from './slots'
import { weatherStorm } from './storm'

export const board: Part = {
  name: 'board',
  peers: [],
  async run(bench) {
    const postgres = await startPostgres({ isDurable: true })
    try {
      for (const store of ['SQLite', 'PostgreSQL']) {
        const newUrl = async () => (store === 'SQLite' ? undefined : postgres.newDatabase())
        if (bench.queued > 0) await timeClaims(bench, store, await newUrl())
        if (bench.slotTasks > 0) await compareSlots(bench, store, newUrl)
      }
      if (bench.tasks > 0) await weatherStorm(bench, postgres)
    } finally {
      await postgres.remove()
    }
  },
}
