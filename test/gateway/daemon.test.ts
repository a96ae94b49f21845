import { expect, test } from 'bun:test'
import { existsSync, writeFileSync } from 'node:fs'
import { alive, call, scenario, until } from '../support/scenario'
import { configure, database, gatewayFile, launch, startGateway } from './helpers'

const ALL = { args: ['--allowedTools', 'Bash'] }
const bash = (command: string) => ({ calls: [call('Bash', { command })] })
const begin = async (gateway: any, text = 'go') => (await gateway.post('/api/sessions', { message: { text } })).message

test('a message during a turn steers it, and both get its result', async () => {
  const s = await scenario({ script: [bash('touch begun; until [ -e go ]; do sleep 0.02; done'), { text: 'both' }] })
  const gateway = await startGateway(s, ALL)
  const first = await begin(gateway)
  await until(() => existsSync(s.path('begun')))
  const second = await gateway.post(`/api/sessions/${first.session}/messages`, { text: 'and this' })
  await until(async () => (await gateway.get(`/api/messages/${second.id}`)).state === 'handed')
  s.write('go', '')
  for (const message of [first, second]) expect((await gateway.resultOf(message)).text).toBe('both')
  expect(s.requests[1].text).toContain('and this')
})

test('after a crash the turn goes on, and its command has ended and is not run again', async () => {
  const s = await scenario({ script: [bash('echo $$ >> ran; sleep 600'), { text: 'carried on' }] })
  const first = await startGateway(s, ALL)
  const message = await begin(first)
  await until(() => existsSync(s.path('ran')) && s.read('ran').endsWith('\n'))
  const pid = Number(s.read('ran'))
  await first.stop('SIGKILL')
  await until(() => !alive(pid))
  const second = await startGateway(s, ALL)
  expect(await second.resultOf(message)).toMatchObject({ text: 'carried on', outcome: { reason: 'completed' } })
  expect(s.requests[1].results[0].text).toContain('its effects are unknown')
  expect(s.read('ran')).toBe(`${pid}\n`)
  expect(s.logEntries().filter(({ kind }) => kind === 'user')).toHaveLength(1)
})

test('a turn that had ended at the crash is not taken up again', async () => {
  const s = await scenario({ script: [{ text: 'once' }] })
  const first = await startGateway(s)
  const message = await begin(first)
  await first.resultOf(message)
  await first.stop('SIGKILL')
  database(s)("UPDATE inbox SET state = 'handed', result = NULL")
  expect((await (await startGateway(s)).resultOf(message)).text).toBe('once')
  expect(s.requests).toHaveLength(1)
})

test('a turn that is cut off again and again is given up, and the owner is told', async () => {
  const s = await scenario({ script: [{ stall: 'start' }] })
  const first = await startGateway(s)
  const message = await begin(first)
  await until(() => s.requests[0])
  await first.stop('SIGKILL')
  database(s)('UPDATE inbox SET resumes = 10')
  const second = await startGateway(s)
  expect((await second.resultOf(message)).outcome.message).toContain('not tried again')
  expect((await second.get('/api/alerts'))[0].text).toContain(message.session)
})

test.each(['SIGKILL', 'SIGTERM'] as const)(
  'a question outlasts %s, and its answer is good for one call',
  async (signal) => {
    const append = bash('echo x >> made')
    const s = await scenario({ script: [append, append, append, { text: 'done' }] })
    const first = await startGateway(s)
    const message = await begin(first)
    const asked = await until(async () => (await first.get('/api/approvals'))[0])
    await first.stop(signal)
    const second = await startGateway(s)
    await second.post(`/api/approvals/${asked.id}`, { verdict: 'allow' })
    const again = await until(async () => (await second.get('/api/approvals'))[0])
    expect(again.id).not.toBe(asked.id)
    await second.post(`/api/approvals/${again.id}`, { verdict: 'deny', message: 'once is enough' })
    await second.resultOf(message)
    expect(s.read('made')).toBe('x\n')
    expect(s.requests[3].results[0].text).toContain('once is enough')
  },
)

test('a question that nobody answers is denied', async () => {
  const s = await scenario({ script: [bash('touch made'), { text: 'done' }] })
  await (await startGateway(s, { config: { approvalMinutes: 0.001 } })).ask('go')
  expect(s.requests[1].results[0].text).toContain('nobody answered in time')
  expect(existsSync(s.path('made'))).toBe(false)
})

test('a shutdown lets a running turn end, and exits with 0', async () => {
  const { promise, resolve } = Promise.withResolvers()
  const s = await scenario({ script: [{ text: ['in ', 'time'], pause: { after: 'first_delta', until: promise } }] })
  const gateway = await startGateway(s)
  await begin(gateway)
  await until(() => s.requests[0])
  const stopped = gateway.stop()
  await until(() => gateway.output.stdout.includes('Stopping'))
  resolve(undefined)
  expect((await stopped).code).toBe(0)
  expect(JSON.parse(database(s)('SELECT result FROM inbox')[0].result).text).toBe('in time')
})

test('a turn that outlasts the drain goes on at the next start, and an interrupted one does not', async () => {
  const s = await scenario({ threads: { '[a]': [{ stall: 'start' }, { text: 'later' }], '[b]': [{ stall: 'start' }] } })
  const first = await startGateway(s, { config: { drainSeconds: 0.05 } })
  const [slow, unwanted] = [await begin(first, '[a]'), await begin(first, '[b]')]
  await until(() => s.requests.length === 2)
  await first.post(`/api/sessions/${unwanted.session}/interrupt`, {})
  await first.stop()
  const second = await startGateway(s)
  expect((await second.resultOf(slow)).text).toBe('later')
  expect((await second.resultOf(unwanted)).outcome.reason).toBe('interrupted')
})

test('a command that was moved to the background wakes the agent when it ends', async () => {
  const script = [
    bash('until [ -e go ]; do sleep 0.02; done; echo finished'),
    { text: 'started' },
    { text: 'it ended' },
  ]
  const s = await scenario({ script })
  const gateway = await startGateway(s, { args: [...ALL.args, '--settings', '{"autoBackgroundSeconds":0.1}'] })
  const { session, text } = await gateway.ask('go')
  expect(text).toBe('started')
  s.write('go', '')
  await until(async () =>
    (await gateway.get(`/api/sessions/${session}`)).blocks.some(({ text }: any) => text === 'it ended'),
  )
})

test('past maxSessions messages wait, and a session that was closed for another opens again', async () => {
  const s = await scenario({ threads: { '[a]': [{ text: 'a1' }, { text: 'a2' }], '[b]': [{ text: 'b1' }] } })
  const gateway = await startGateway(s, { config: { maxSessions: 1 } })
  const [a, b] = await Promise.all([gateway.ask('[a]'), gateway.ask('[b]')])
  expect([a.text, b.text, (await gateway.ask('more', a)).text]).toEqual(['a1', 'b1', 'a2'])
  expect((await gateway.get('/api/health')).parts[0].detail).toStartWith('1 open')
})

test("closing an idle session ends what it left running, and no other's", async () => {
  const leave = bash('setsid sleep 600 >/dev/null 2>&1 & echo $! > left')
  const stay = bash('echo $$ > busy; sleep 600')
  const s = await scenario({ threads: { '[a]': [leave, { text: 'done' }], '[b]': [stay] } })
  const gateway = await startGateway(s, { ...ALL, config: { idleSeconds: 0.1 } })
  await begin(gateway, '[b]')
  await until(() => existsSync(s.path('busy')))
  await gateway.ask('[a]')
  await until(() => !alive(Number(s.read('left'))))
  expect(alive(Number(s.read('busy')))).toBe(true)
})

test('a session that cannot open gives its cause, keeps the message, and the gateway goes on', async () => {
  const s = await scenario({ script: [{ text: 'fine' }] })
  const gateway = await startGateway(s, { config: { agents: { odd: { model: 'google/gemini-4-neon' } } } })
  expect((await gateway.ask('kept words', { agent: 'odd' })).outcome.message).toContain('GEMINI_API_KEY')
  expect(database(s)('SELECT text FROM inbox')).toEqual([{ text: 'kept words' }])
  expect((await gateway.ask('go')).text).toBe('fine')
})

test('a variable that the settings name comes from the env file, and reaches no command', async () => {
  const s = await scenario({ script: [bash('echo "[$PLACE] [$OTHER]"'), { text: 'done' }] })
  configure(s, '\ufeff{\r\n  // mine\r\n  "agents": { "main": { "workspace": "${PLACE}" } },\r\n}')
  writeFileSync(gatewayFile(s, 'env'), `\ufeffPLACE=${s.repo}\r\nOTHER="two words"\r\n`)
  await (await startGateway(s, ALL)).ask('go')
  expect(s.requests[1].results[0].text).toBe('[] [two words]')
})

test.each([
  ['{"port": "80"}', 'port: Invalid input: expected number'],
  ['{"agent": {}}', 'Unrecognized key: "agent"'],
  ['{"version": 2}', 'format version 2'],
  ['{"routes": [{"agent": "x"}]}', 'a route to "x"'],
  ['{"channels": {"discord": {"owners": [123456789012345678901]}}}', 'Write an id in quotes'],
  ['{"channels": {"telegram": {"token": "${NO_SUCH}"}}}', 'the variable NO_SUCH'],
  ['{"agents": {"h": {"deny": ["Bash"], "deny": []}}}', '"deny" appears again'],
  ['{"port": 1', 'not valid JSON'],
])('the settings %s are refused with their cause', async (text, cause) => {
  const s = await scenario()
  configure(s, text)
  const { code, stderr } = await launch(s).done
  expect([code, stderr]).toEqual([1, expect.stringContaining(cause)])
})

test('a second gateway, and a database from a later version, are refused', async () => {
  const s = await scenario()
  const gateway = await startGateway(s)
  expect((await launch(s).done).stderr).toContain('running already')
  await gateway.stop()
  database(s)('PRAGMA user_version = 99')
  expect((await launch(s).done).stderr).toContain('format version 99')
})

test('finished mail is forgotten after a month, and a dead letter is not', async () => {
  const s = await scenario({ script: [{ text: 'old' }] })
  const first = await startGateway(s)
  await first.ask('go')
  await first.stop()
  const sql = database(s)
  sql('UPDATE inbox SET received = 0')
  sql(
    `INSERT INTO outbox (key, address, body, state, due, posted) VALUES ('k', '{"account":"a","chat":"1"}', '{"text":"t"}', 'dead', 0, 0)`,
  )
  const second = await startGateway(s)
  await until(() => sql('SELECT * FROM inbox').length === 0)
  expect(await second.get('/api/outbox')).toMatchObject([{ key: 'k', state: 'dead' }])
})

test.each([
  ['an edit', call('Write', { file_path: 'theirs', content: 'x' }), false],
  ['a command', call('Bash', { command: 'touch theirs' }), true],
])("undo leaves what another session's %s wrote during a command", async (_, theirs, staysToo) => {
  const long = bash('touch mine; until [ -e theirs ] && [ -e ../go ]; do sleep 0.02; done')
  const s = await scenario({ threads: { '[a]': [long, { text: 'a' }], '[b]': [{ calls: [theirs] }, { text: 'b' }] } })
  const gateway = await startGateway(s, { args: ['--dangerously-skip-permissions'] })
  const first = await begin(gateway, '[a]')
  await until(() => existsSync(s.path('mine')))
  await gateway.ask('[b]')
  s.write('../go', '')
  await gateway.resultOf(first)
  const undo = (body: object) => gateway.post(`/api/sessions/${first.session}/undo`, body)
  const { confirm, lines } = await undo({})
  await undo({ confirm })
  expect(lines.join('\n').includes('another session')).toBe(staysToo)
  expect([existsSync(s.path('theirs')), existsSync(s.path('mine'))]).toEqual([true, staysToo])
})
