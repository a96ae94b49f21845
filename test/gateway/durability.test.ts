// Writes that fail, and interrupts and refusals that come at a bad moment.
import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { call, type Scenario, scenario, until } from '../support/scenario'
import { receiver } from './automation/helpers'
import { toyGateway } from './channels/toy'
import { database, type RunningGateway, startGateway } from './helpers'

const ALL = { args: ['--allowedTools', 'Bash'] }
const bash = (command: string) => ({ calls: [call('Bash', { command })] })
const begin = async (gateway: RunningGateway, text = 'go') =>
  (await gateway.post('/api/sessions', { message: { text } })).message

/** Makes one kind of write fail. Returns what waits for so many failures to be reported, and then mends it. */
function breakWrites(s: Scenario, gateway: RunningGateway, kind: string) {
  const sql = database(s)
  sql(`CREATE TRIGGER broken BEFORE ${kind} BEGIN SELECT RAISE(ABORT, 'no room'); END`)
  return async (failures: number) => {
    await until(() => gateway.output.stderr.split('no room').length > failures)
    sql('DROP TRIGGER broken')
  }
}

test.each(['UPDATE OF state ON inbox', 'UPDATE OF result ON inbox', 'INSERT ON outbox', 'UPDATE ON outbox'])(
  'while %s fails, a message waits, and then it is answered once',
  async (kind) => {
    const s = await scenario({ script: [{ text: 'the answer' }] })
    const { toy, gateway } = await toyGateway(s, { isPlain: true })
    const mendAfter = breakWrites(s, gateway, kind)
    const sql = database(s)
    await toy.say('ann', 'go')
    await mendAfter(2)
    await until(() => sql("SELECT 1 FROM outbox WHERE state = 'delivered'").length)
    const [{ text }] = await until(() => {
      const rows = sql("SELECT result ->> 'text' AS text FROM inbox WHERE result IS NOT NULL")
      return rows.length > 0 && rows
    })
    expect([text, toy.texts('ann')]).toEqual(['the answer', ['the answer']])
  },
)

test.each(['INSERT ON outbox', 'UPDATE OF ended ON runs', 'UPDATE OF state ON outbox'])(
  "while %s fails, a run's answer waits, and then it is delivered once",
  async (kind) => {
    const s = await scenario({ script: [{ text: 'the report' }] })
    const [gateway, hook] = [await startGateway(s), receiver()]
    const mendAfter = breakWrites(s, gateway, kind)
    const job = await gateway.post('/api/schedules', { cron: '@yearly', prompt: 'report', deliverTo: hook.url })
    await gateway.post(`/api/schedules/${job.id}/run`, {})
    await mendAfter(1)
    const sql = database(s)
    await until(() => sql("SELECT 1 FROM runs WHERE delivery = 'delivered'").length)
    expect(hook.got.map(({ body }) => [body.status, body.text])).toEqual([['completed', 'the report']])
  },
)

test('an interrupt stops a message that is waiting for a place', async () => {
  const s = await scenario({ script: [{ stall: 'start' }] })
  const gateway = await startGateway(s, { config: { maxSessions: 1 } })
  await begin(gateway)
  await until(() => s.requests[0])
  const waiting = await begin(gateway, 'unwanted')
  await gateway.post(`/api/sessions/${waiting.session}/interrupt`, {})
  expect((await gateway.get(`/api/messages/${waiting.id}`)).result?.outcome.reason).toBe('interrupted')
})

test('a message that a hook refuses during a turn is not passed off as answered', async () => {
  const command = 'if grep -q walrus; then echo no such animals >&2; exit 2; fi'
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] }
  const s = await scenario({ script: [bash('touch begun; until [ -e go ]; do sleep 0.02; done'), { text: 'done' }] })
  const gateway = await startGateway(s, { args: [...ALL.args, '--settings', JSON.stringify({ hooks })] })
  const first = await begin(gateway)
  await until(() => existsSync(s.path('begun')))
  const second = await gateway.post(`/api/sessions/${first.session}/messages`, { text: 'a walrus' })
  await until(async () => (await gateway.get(`/api/messages/${second.id}`)).state === 'handed')
  s.write('go', '')
  expect((await gateway.resultOf(first)).text).toBe('done')
  expect(await gateway.resultOf(second)).toMatchObject({ text: '', outcome: { reason: 'hook_stopped' } })
})

test.each(['SIGKILL', 'SIGTERM'] as const)('a turn that a job has started goes on after %s', async (signal) => {
  const job = { calls: [call('Bash', { command: 'until [ -e go ]; do sleep 0.02; done', run_in_background: true })] }
  const s = await scenario({ script: [job, { text: 'started' }, { stall: 'start' }, { text: 'it ended' }] })
  const first = await startGateway(s, { ...ALL, config: { drainSeconds: 0.05 } })
  await first.ask('go')
  s.write('go', '')
  await until(() => s.requests[2])
  await first.stop(signal)
  await startGateway(s, ALL)
  const sql = database(s)
  await until(() => sql("SELECT 1 FROM inbox WHERE result ->> 'text' = 'it ended'").length)
  expect(sql('SELECT 1 FROM inbox WHERE result IS NULL')).toEqual([])
})

test('a persona is forgotten once its run is over, or its conversation has been silent for a month', async () => {
  const threads = { '[old]': [{ text: 'a' }, { text: 'again' }], '[new]': [{ text: 'b' }], '[run]': [{ text: 'c' }] }
  const s = await scenario({ threads })
  const first = await startGateway(s)
  const [old, recent] = [await first.ask('[old]'), await first.ask('[new]')]
  const job = await first.post('/api/schedules', { cron: '@yearly', prompt: '[run]' })
  await first.post(`/api/schedules/${job.id}/run`, {})
  const sql = database(s)
  await until(() => sql('SELECT 1 FROM runs WHERE ended').length)
  await first.stop()
  sql('UPDATE inbox SET received = 0 WHERE session = ?', old.session)
  const second = await startGateway(s)
  await until(() => sql('SELECT 1 FROM inbox').length === 2)
  expect(sql('SELECT session FROM personas')).toEqual([{ session: recent.session }])
  expect((await second.ask('more', old)).text).toBe('again')
})
