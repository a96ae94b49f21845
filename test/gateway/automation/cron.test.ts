import { expect, test } from 'bun:test'
import { createHmac } from 'node:crypto'
import { existsSync } from 'node:fs'
import { alive, call, MODELS, scenario, until } from '../../support/scenario'
import { client, configure, startGateway } from '../helpers'
import { anew, cron, DAY, HOUR, MINUTE, receiver, startOnClock } from './helpers'

const SECRET = 'sixteen-characters-or-more'
const look = call('Glob', { pattern: '*' })

test('latigo cron works with the daemon stopped and its secrets unset, and says that it is stopped', async () => {
  const s = await scenario({ script: [{ text: 'All \x1b[31mquiet' }] })
  configure(s, { automation: { signingSecret: '${ONLY_THE_DAEMONS}' } })
  const added = await cron(s, 'add', '30 9 1 1 *', 'Report', '--name', 'news', '--time-zone', 'Asia/Kolkata')
  expect(added.stdout).toMatch(/^\w{8} {2}news {2}30 9 1 1 \* \(Asia\/Kolkata\) {2}next \d+-01-01 09:30:00\n$/)
  expect(added.stderr).toContain('The gateway is not running')
  for (const [args, cause] of [
    [['add', '99 * * * *', 'x'], 'minute'],
    [['add', '@daily', 'x', '--agent', 'nobody'], 'There is no agent "nobody"'],
    [['add', '@daily', 'x', '--deliver-to', 'telegram:5'], 'The accounts are: none'],
    [['pause', 'olds'], 'There is no job "olds"'],
  ] as const) {
    const refused = await cron(s, ...args)
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining(cause)])
  }
  await cron(s, 'pause', 'news')
  await cron(s, 'run', 'news')
  expect((await cron(s, 'list')).stdout).toContain('paused  last run queued')

  const g = await startGateway(s, { env: { ONLY_THE_DAEMONS: SECRET } })
  await until(async () => (await g.get('/api/schedules'))[0].lastRun.ended, 20_000)
  const history = await cron(s, 'history', 'news')
  expect(history.stdout).toMatch(/completed {2}\$0\.\d+ .* All \uFFFD\[31mquiet\n$/)
  expect(history.stderr).toBe('')
  await cron(s, 'delete', 'news')
  expect(await g.get('/api/schedules')).toEqual([])
})

// CVE-2026-9350: with nobody to ask, the command is denied.
test('a job runs unattended at its time, missed times merge, and its answer is signed and retried under one key', async () => {
  const s = await scenario({
    script: [
      { text: 'Let me see', calls: [call('Bash', { command: 'touch made' })] },
      { text: 'Report 1' },
      anew('Report 2'),
    ],
  })
  const hook = receiver(() => new Response('', { status: 503, headers: { 'retry-after': '600' } }))
  const g = await startOnClock(s, { config: { automation: { signingSecret: SECRET } } })
  const job = await g.post('/api/schedules', {
    cron: '0 9 * * *',
    timeZone: 'Europe/Moscow',
    prompt: '/clear',
    deliverTo: hook.url,
  })
  expect(job.next).toEndWith('T06:00:00.000Z')
  expect(JSON.stringify(job)).not.toContain('secret-path')
  await g.pass(DAY - 2 * MINUTE)
  expect(g.runs()).toEqual([])
  await g.pass(2 * MINUTE)
  await until(() => g.sql('SELECT 1 FROM outbox WHERE attempts = 1').length, 20_000)

  const runs = () => g.get(`/api/schedules/${job.id}/runs`)
  const [run] = await runs()
  expect(run).toMatchObject({ status: 'completed', delivery: 'waiting', text: 'Report 1' })
  expect(s.logEntries(run.session).find(({ kind }) => kind === 'user')).toMatchObject({ origin: 'schedule' })
  expect(s.requests[1]!.results[0]!.isError).toBe(true)
  expect(existsSync(s.path('made'))).toBe(false)
  expect(g.sql('SELECT * FROM approvals')).toEqual([])

  await g.pass(11 * MINUTE)
  await until(async () => (await runs())[0].delivery === 'delivered')
  expect(hook.got.map(({ headers }) => headers.get('idempotency-key'))).toEqual([run.id, run.id])
  const { headers, raw, body } = hook.got[1]!
  const mac = createHmac('sha256', SECRET).update(`${run.id}.${headers.get('webhook-timestamp')}.${raw}`)
  expect(headers.get('webhook-signature')).toBe(`v1,${mac.digest('base64')}`)
  expect(body).toMatchObject({ source: job.id, status: 'completed', text: 'Report 1' })

  await g.pass(5 * DAY)
  await g.ended(2)
  await g.pass(HOUR)
  expect(g.runs()).toHaveLength(2)
  expect(s.requests[2]!.text).not.toContain('Report 1')
})

test.each([400, 307])('an answer that meets a %d is dead at once, is kept, and the owner is told', async (status) => {
  const s = await scenario({ script: [{ text: 'Report' }] })
  const hook = receiver(() => new Response('', { status, headers: { location: '/elsewhere' } }))
  const g = await startOnClock(s)
  const { id } = await g.post('/api/schedules', {
    cron: '@every 300d',
    prompt: 'go',
    deliverTo: hook.url,
    isRecurring: false,
  })
  await g.post(`/api/schedules/${id}/pause`)
  await g.post(`/api/schedules/${id}/run`)
  await until(() => g.alerts().length, 20_000)
  await g.pass(HOUR, MINUTE)
  expect(g.runs()).toMatchObject([{ status: 'completed', delivery: 'dead', text: 'Report' }])
  expect(g.alerts()).toEqual([expect.stringContaining(`it answered ${status}`)])
  expect(hook.got.map(({ path }) => path)).toEqual(['/secret-path'])
})

test('a job never overlaps itself, and a kill neither loses its run nor doubles it', async () => {
  const s = await scenario({
    script: [
      { calls: [call('Bash', { command: 'echo once >> count' })] },
      { text: 'never', stall: true },
      { text: 'done' },
    ],
  })
  const hook = receiver()
  const args = ['--allowedTools', 'Bash']
  const first = await startOnClock(s, { args })
  const { id } = await first.post('/api/schedules', { cron: '* * * * *', prompt: 'go', deliverTo: hook.url })
  await first.pass(MINUTE)
  await until(() => s.requests.length === 2, 20_000)
  await first.pass(10 * MINUTE, MINUTE)
  expect((await first.request('POST', `/api/schedules/${id}/run`)).body.error).toContain('running or queued already')
  await first.post(`/api/schedules/${id}/pause`)
  await first.stop('SIGKILL')
  // As if it had died between the reply and its charge.
  first.sql('DELETE FROM run_charges')

  const second = await startOnClock(s, { args })
  await until(() => second.runs()[0].delivery === 'delivered', 20_000)
  expect(second.runs()).toMatchObject([{ status: 'completed', text: 'done' }])
  expect([s.read('count'), hook.got.length]).toEqual(['once\n', 1])
  expect(second.sql('SELECT * FROM run_charges')).toHaveLength(2)
})

test("the day's budget stops a run midway, skips the next, and is back the next day", async () => {
  const s = await scenario({ script: [{ calls: [look], usage: { output: 30_000 } }, anew('new day')] })
  const g = await startOnClock(s)
  await g.post('/api/schedules', { cron: '@every 1h', prompt: 'go', dailyBudgetUsd: 0.05 })
  await g.pass(HOUR)
  await g.ended(1)
  await g.pass(10 * HOUR, HOUR)
  expect(g.runs().map(({ status }) => status)).toEqual(['over_budget', 'skipped'])
  expect(g.runs()[0].costUsd).toBeGreaterThan(0.05)
  expect([s.requests.length, g.alerts().length]).toEqual([1, 2])
  await g.pass(8 * HOUR)
  expect((await g.ended(3))[2]).toMatchObject({ status: 'completed', text: 'new day' })
})

test('one run spends the total budget for another that is under way, in tokens where there is no price', async () => {
  const spent = Promise.withResolvers<void>()
  const s = await scenario({
    protocol: 'chat',
    threads: {
      '[slow]': [() => spent.promise.then(() => ({ calls: [look], usage: { output: 1 } }))],
      '[greedy]': [
        () => until(() => s.of('[slow]').length, 20_000).then(() => ({ text: 'ok', usage: { output: 6000 } })),
      ],
    },
  })
  const config = { automation: { totalDailyBudgetUsd: 0.005 } }
  const g = await startOnClock(s, { config, args: ['--model', MODELS.chat] })
  for (const prompt of ['[slow]', '[greedy]']) await g.post('/api/schedules', { cron: '0 7 * * *', prompt })
  await g.pass(HOUR)
  await g.ended(1)
  spent.resolve()
  const slow = (await g.ended(2)).find(({ terms }) => terms.includes('[slow]'))
  expect(slow).toMatchObject({ status: 'over_budget', costUsd: null, text: expect.stringContaining('5,000 tokens') })

  // A job that will not come round again waits for the budget.
  await g.post('/api/schedules', { cron: '@every 1h', prompt: 'remind me', isRecurring: false })
  await g.pass(2 * HOUR, HOUR)
  expect(g.runs()[2]).toMatchObject({ status: 'queued', text: expect.stringContaining('is used up') })
  s.script([{ text: 'late, but not lost' }])
  await g.pass(16 * HOUR)
  expect((await g.ended(3))[2].text).toBe('late, but not lost')
})

test('a silent run is ended, with its command', async () => {
  const s = await scenario({ script: [{ calls: [call('Bash', { command: 'echo $$ > pid; exec sleep 600' })] }] })
  const g = await startOnClock(s, { args: ['--allowedTools', 'Bash'] })
  await g.post('/api/schedules', { cron: '0 7 * * *', prompt: 'go' })
  await g.pass(HOUR)
  const pid = await until(() => existsSync(s.path('pid')) && Number(s.read('pid')), 20_000)
  await g.pass(25 * MINUTE)
  expect(g.runs()[0].status).toBe('running')
  await g.pass(6 * MINUTE)
  expect(await g.ended(1)).toMatchObject([{ status: 'timed_out' }])
  await until(() => !alive(pid))
  expect(g.sql('SELECT * FROM inbox WHERE result IS NULL')).toEqual([])
})

test('a refused key pauses the job and tells the owner, until it is resumed', async () => {
  const s = await scenario({ script: [{ status: 401 }, anew('back')] })
  const g = await startOnClock(s)
  const { id } = await g.post('/api/schedules', { cron: '@every 10m', prompt: 'go' })
  await g.pass(10 * MINUTE)
  await g.ended(1)
  await g.pass(DAY, HOUR)
  expect(s.requests).toHaveLength(1)
  expect(g.alerts()).toEqual([expect.stringContaining(`latigo cron resume ${id}`)])
  expect(await g.get('/api/schedules')).toMatchObject([{ isEnabled: false, problem: expect.any(String), next: null }])

  const reader = await s.run(['gateway', 'token', 'create', 'r', '--scope', 'approve'], { model: false })
  const other = client(g.url, { authorization: `Bearer ${reader.stdout.trim()}` })
  expect((await other.request('POST', `/api/schedules/${id}/resume`)).status).toBe(403)
  await g.post(`/api/schedules/${id}/resume`)
  await g.pass(MINUTE)
  expect(g.runs()).toHaveLength(1)
  await g.pass(10 * MINUTE)
  expect((await g.ended(2))[1].text).toBe('back')
})

test('latigo cron refuses the settings of a newer Latigo, as the daemon does', async () => {
  const s = await scenario()
  configure(s, { version: 2 })
  const run = await s.run(['cron', 'list'], { model: false })
  expect(run).toMatchObject({ code: 1, stderr: expect.stringMatching(/config\.json.*version 2/) })
})
