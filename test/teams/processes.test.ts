// Several Latigo processes that share one team.
import { expect, test } from 'bun:test'
import { deferred, latch } from '../agents/helpers'
import { DONE, host } from '../approvals/host'
import type { ScriptStep } from '../support/fake/types'
import { type Scenario, scenario, until } from '../support/scenario'
import { pendingTimers } from '../support/timers'
import {
  claim,
  create,
  finish,
  LIST,
  lastText,
  mail,
  resultsOf,
  SHARED,
  sharedFile,
  sql,
  times,
  update,
} from './helpers'

async function sharing(threads: Record<string, ScriptStep[]>, script: ScriptStep[] = []): Promise<Scenario> {
  const s = await scenario({ threads, script })
  Object.assign(s.env, SHARED.env)
  return s
}

test('eight processes claim 1,000 tasks, each exactly once', async () => {
  const batches = [0, 1, 2, 3].map((batch) => Array.from({ length: 250 }, (_, at) => batch * 250 + at + 1))
  const keys = [0, 1, 2, 3, 4, 5, 6, 7].map((each) => `[process ${each}]`)
  // Every process tries every task, and all eight get each batch at the same moment.
  const racing = batches.map((ids): ScriptStep => {
    const [isFull, setFull] = latch()
    let arrived = 0
    return () => {
      const order = ++arrived % 2 ? ids : ids.toReversed()
      if (arrived === keys.length) setFull()
      return isFull.then(() => ({ calls: order.map(claim), usage: { input: 1 } }))
    }
  })
  const s = await sharing(Object.fromEntries(keys.map((key) => [key, [...racing, DONE]])), [
    { calls: batches.flat().map((id) => create(`t${id}`)), usage: { input: 1 } },
    DONE,
  ])
  expect((await s.run(['-p', 'fill the list'])).code).toBe(0)
  const runs = await Promise.all(keys.map((key) => s.run(['-p', key])))
  expect(runs.map(({ code, stderr }) => [code, stderr])).toEqual(keys.map(() => [0, '']))

  const results = keys.map((key) => s.of(key).flatMap((request) => request.results))
  const won = results.map((own) => own.flatMap(({ text }) => /^#(\d+) \[in_progress/.exec(text)?.[1] ?? []).map(Number))
  expect(won.flat().sort((a, b) => a - b)).toEqual(batches.flat())
  expect(results.flat().filter(({ text }) => text.includes('is held by lead@'))).toHaveLength(7000)
  const stored = Map.groupBy(sql(sharedFile(s), 'SELECT id, owner FROM tasks ORDER BY id'), ({ owner }) => owner)
  expect([...stored.values()].map((rows) => rows.map(({ id }) => id).join()).sort()).toEqual(
    won.flatMap((ids) => (ids.length > 0 ? ids.sort((a, b) => a - b).join() : [])).sort(),
  )
}, 180_000)

test('an idle session is woken by mail and by a task that is freed, and runs no timer meanwhile', async () => {
  const s = await sharing({
    '[first]': [
      { calls: [create('one'), create('two'), update(2, { addBlockedBy: ['1'] }), claim(2)] },
      DONE,
      DONE,
      DONE,
    ],
    '[second]': [
      { calls: [deferred('ListAgents')] },
      ({ results }) => ({ calls: [mail(/lead@\w+/.exec(results[0].text)?.[0] ?? '', 'hello-there')] }),
      () => until(() => s.of('[first]').length === 3).then(() => ({ calls: [finish(1)] })),
      DONE,
    ],
  })
  const first = host(s)
  first.say('[first]')
  await first.result()
  await until(async () => (await pendingTimers(first.pid, s.home)) === 0)
  await s.run(['-p', '[second]'])
  await until(() => s.of('[first]').length === 4)
  await first.finish()
  expect(s.of('[first]')[2].userText).toMatch(/Mail from lead@\w{8}, the lead of another session.*\n> hello-there/)
  expect(s.of('[first]')[3].userText).toContain('Task #2 is no longer blocked.')
})

test("a live session's claim holds, a killed one's is released, and its mail waits for it", async () => {
  const s = await sharing({
    '[first]': [{ calls: [create('one'), claim(1)] }, DONE],
    '[second]': [
      { calls: [claim(1), update(1, { owner: '' })] },
      async ({ results }) => {
        first.kill('SIGKILL')
        await first.done
        return { calls: [claim(1), mail(/lead@\w+/.exec(results[0].text)?.[0] ?? '', 'for-later')] }
      },
      DONE,
    ],
  })
  const first = host(s)
  first.say('[first]')
  const { session_id } = await first.result()
  await s.run(['-p', '[second]'])
  expect(s.of('[second]')[1].results.map(({ isError }) => isError)).toEqual([true, true])
  expect(resultsOf(s, '[second]', 2)).toEqual(['#1 [in_progress, lead] one', expect.stringContaining('not running')])

  // The second ended well, and may be resumed, so its claim stays until a lead takes it away.
  s.thread('[first]', [{ calls: [LIST, update(1, { owner: '' })] }, DONE, DONE])
  for (const prompt of ['again', 'and again']) {
    const resumed = host(s, ['-r', session_id])
    resumed.say(prompt)
    await resumed.finish()
  }
  expect(resultsOf(s, '[first]', 3)).toEqual([expect.stringMatching(/^#1 \[in_progress, lead@/), '#1 [pending] one'])
  expect(times(lastText(s, '[first]'), 'for-later')).toBe(1)
})

test('a list id that is no plain word is refused', async () => {
  const s = await scenario()
  const run = await s.run(['-p', 'go'], { env: { LATIGO_TASK_LIST_ID: '../x' } })
  expect(run).toMatchObject({ code: 1, stderr: expect.stringMatching(/LATIGO_TASK_LIST_ID.*one word/) })
})
