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

test('a chat message that cannot be stored is reported, is not acknowledged, and is answered when it comes again', async () => {
  const s = await scenario({ script: [{ text: 'the answer' }] })
  const { toy, gateway } = await toyGateway(s, { isPlain: true })
  const mendAfter = breakWrites(s, gateway, 'INSERT ON inbox')
  expect(await toy.say('ann', 'go', { id: 'same' }).catch(({ message }) => message)).toContain('no room')
  await mendAfter(1)
  expect(gateway.output.stderr).toMatch(/The channel toy could not take a message: .*no room/)
  await toy.say('ann', 'go', { id: 'same' })
  await toy.see('ann', /^the answer$/)
  expect(toy.texts('ann')).toEqual(['the answer'])
})

async function orderRun(gateway: RunningGateway) {
  const job = await gateway.post('/api/schedules', { cron: '@yearly', prompt: 'report' })
  await gateway.post(`/api/schedules/${job.id}/run`, {})
}

const endOfRun = (s: Scenario) => {
  const sql = database(s)
  return until(() => sql('SELECT status, text FROM runs WHERE ended')[0])
}

const BACKGROUND = {
  calls: [call('Bash', { command: 'until [ -e go ]; do sleep 0.02; done', run_in_background: true })],
}

test.each(['SIGKILL', 'SIGTERM'] as const)('a run whose job ends with a %s goes on, and is told', async (signal) => {
  const s = await scenario({ script: [BACKGROUND, { text: 'waiting' }, { text: 'the job was lost' }] })
  const first = await startGateway(s, ALL)
  const { frame } = await first.events()
  await orderRun(first)
  await frame(({ type, isWorking }) => type === 'activity' && !isWorking)
  await first.stop(signal)
  await startGateway(s, ALL)
  expect(await endOfRun(s)).toEqual({ status: 'completed', text: 'the job was lost' })
  expect(s.requests[2].text).toContain('while you waited for work in the background')
})

test('a run that has seen its job end is not taken up again, though its result was not stored', async () => {
  const s = await scenario({ script: [BACKGROUND, { text: 'waiting' }, { text: 'the report' }] })
  const first = await startGateway(s, ALL)
  const mendAfter = breakWrites(s, first, 'UPDATE OF result ON inbox')
  const { frame } = await first.events()
  await orderRun(first)
  await frame(({ type, isWorking }) => type === 'activity' && !isWorking)
  s.write('go', '')
  await until(() => first.output.stderr.includes('no room'))
  await first.stop('SIGKILL')
  await mendAfter(1)
  await startGateway(s, ALL)
  expect(await endOfRun(s)).toEqual({ status: 'completed', text: 'the report' })
  expect(s.requests).toHaveLength(3)
})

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
  const s = await scenario({ script: [BACKGROUND, { text: 'started' }, { stall: 'start' }, { text: 'it ended' }] })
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
