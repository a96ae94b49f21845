/** The same tasks with one slot and with eight, against a model that takes its time. */
import type { Bench } from '../../part'
import { startModel } from '../../support/model'
import { chore, choreId, doChore, type Run } from './chores'
import { boardWith, newMachine, newRemote, startWorker } from './site'

async function secondsWith(bench: Bench, slots: number, url: string | undefined): Promise<number> {
  const machine = newMachine(bench, newRemote(bench), url)
  await using desk = await boardWith(
    machine,
    Array.from({ length: bench.slotTasks }, (_, at) => chore(choreId(at))),
  )
  const runs: Run[] = []
  const model = startModel((request) => Bun.sleep(bench.replyMs).then(() => doChore(request, () => [], runs)))
  const startedAt = performance.now()
  const worker = startWorker(machine, model.url, ['--once', '--concurrency', `${slots}`])
  const code = await worker.child.exited
  const seconds = (performance.now() - startedAt) / 1000
  await model.stop()
  const { done } = await desk.board.counts(desk.repo)
  if (code !== 0 || done !== bench.slotTasks || runs.length !== done)
    throw new Error(
      `The worker ended with ${code}, ${done} tasks done and ${runs.length} runs: ${worker.output().slice(-1000)}`,
    )
  return seconds
}

export async function compareSlots(bench: Bench, store: string, newUrl: () => Promise<string | undefined>) {
  const [one, eight] = [await secondsWith(bench, 1, await newUrl()), await secondsWith(bench, 8, await newUrl())]
  const { name } = bench.latigo
  bench.note({ label: `${store}: ${bench.slotTasks} tasks, one slot, s` }, name, one)
  bench.note({ label: `${store}: ${bench.slotTasks} tasks, eight slots, s` }, name, eight)
  bench.note({ label: `${store}: eight slots' time over one slot's`, under: 1 / 6 }, name, eight / one)
}
