import { expect, test } from 'bun:test'
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { call, scenario, until } from '../../support/scenario'
import { configure, gatewayFile, launch } from '../helpers'
import { anew, DAY, HOUR, MINUTE, receiver, startOnClock } from './helpers'

const files = { 'HEARTBEAT.md': '- Look at the inbox' }

test('an idle day makes no model call, with the default settings', async () => {
  const s = await scenario({ files, script: [{ text: 'hello' }, anew('the clock did move')] })
  const g = await startOnClock(s)
  await g.ask('hi')
  await g.post('/api/schedules', { cron: '@every 25h', prompt: 'control' })
  await g.pass(DAY, MINUTE)
  expect(s.requests).toHaveLength(1)
  await g.pass(HOUR)
  expect(await g.ended(1)).toMatchObject([{ text: 'the clock did move' }])
}, 120_000)

test('nor does one whose script says no; when it speaks, a small run reads the checklist', async () => {
  const s = await scenario({ files, script: [{ text: '**HEARTBEAT_OK**' }, anew('The disk is full'), anew('hi')] })
  const hook = receiver()
  const script = 'echo >> checks; test -f news && cat news && rm news'
  const g = await startOnClock(s, { config: { heartbeats: { main: { script, deliverTo: hook.url } } } })
  const checks = () => (existsSync(gatewayFile(s, 'checks')) ? readFileSync(gatewayFile(s, 'checks')).length : 0)
  /** Until the script has run again, since a check that is still going holds the next one back. */
  async function beat() {
    const before = checks()
    await g.pass(30 * MINUTE)
    await until(() => checks() > before)
  }
  await until(checks)
  for (let time = 0; time < DAY; time += 30 * MINUTE) await beat()
  expect([checks(), s.requests.length, g.runs(), g.alerts()]).toEqual([49, 0, [], []])

  for (const number of [1, 2]) {
    writeFileSync(gatewayFile(s, 'news'), 'disk at 99%')
    await g.pass(30 * MINUTE)
    await g.ended(number)
  }
  await until(() => hook.got.length)
  expect(hook.got.map(({ body }) => body.text)).toEqual(['The disk is full'])
  expect(g.runs()[0].delivery).toBe('none')
  expect(s.requests[0]!.userText).toMatch(/<(data-\w+)>\ndisk at 99%\n<\/\1>/)
  await g.ask('hi')
  expect(s.requests.map(({ system }) => system.includes('Look at the inbox'))).toEqual([true, true, false])
  expect(s.requests[1]!.bytes).toBeLessThan(s.requests[2]!.bytes)
  expect(s.requests[2]!.toolNames).not.toContain('Sleep')
}, 120_000)

test('a script that fails wakes nobody, and is reported once', async () => {
  const s = await scenario()
  const g = await startOnClock(s, {
    config: { heartbeats: { main: { script: 'echo news; echo broken >&2; exit 3' } } },
  })
  await until(() => g.alerts().length)
  await g.pass(5 * HOUR, 10 * MINUTE)
  expect([g.alerts(), g.runs()]).toEqual([[expect.stringContaining('Exit code 3. broken')], []])
})

test('a proactive agent wakes when it chose to, after a kill too, and only when it is idle', async () => {
  const talk = Promise.withResolvers<void>()
  const s = await scenario({
    files: { '../private': 'not for agents' },
    script: [
      {
        calls: [
          call('Sleep', { seconds: 1 }),
          call('Sleep', { seconds: 1e9 }),
          call('Sleep', { seconds: 600, note: 'see the oven' }),
        ],
      },
      { text: 'Will do' },
      () => talk.promise.then(() => anew('A long answer')),
      { calls: [call('Sleep', { seconds: 7200 })], breaksPrefix: true },
      { text: 'HEARTBEAT_OK' },
      anew('Done for good'),
    ],
  })
  symlinkSync('../private', s.path('HEARTBEAT.md'))
  const first = await startOnClock(s, { config: { heartbeats: { main: { proactive: true } } } })
  await first.ask('Mind the oven')
  expect(s.requests[1]!.results.map(({ isError }) => isError)).toEqual([true, true, false])
  await first.stop('SIGKILL')

  const g = await startOnClock(s)
  const answered = g.ask('Tell me a story')
  await until(() => s.requests.length === 3, 20_000)
  await g.pass(20 * MINUTE, MINUTE)
  expect(g.runs()).toEqual([])
  talk.resolve()
  await answered
  await g.ended(1)
  expect(s.requests[3]!.userText).toContain('see the oven')
  expect(JSON.stringify(s.requests[3]!.body)).not.toContain('not for agents')
  await g.pass(2 * HOUR)
  await g.ended(2)
  await g.pass(8 * DAY, DAY)
  expect(g.runs()).toHaveLength(2)
})

test.each([
  [{ heartbeats: { main: {} } }, 'heartbeats.main: It needs a script'],
  [{ heartbeats: { other: { script: 'true' } } }, 'There is no agent "other"'],
  [{ webhooks: { ci: { prompt: 'x' } } }, 'webhooks.ci.secret'],
  [{ webhooks: { ci: { prompt: 'x', secret: 'short' } } }, 'at least 16 characters'],
])('the gateway does not start with %j', async (config, cause) => {
  const s = await scenario()
  configure(s, config)
  expect(await launch(s).done).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) })
})
