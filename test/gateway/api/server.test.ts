import { expect, test } from 'bun:test'
import { scenario, until } from '../../support/scenario'
import { client, configure, launch, startGateway } from '../helpers'
import { AS_OWNER, bearing, command, printed, raw, UPGRADE } from './helpers'

// CVE-2026-10224
test('a body that is too large or too slow is refused before it is parsed', async () => {
  const g = await startGateway(await scenario(), { config: { bodySeconds: 0.2 } })
  for (const path of ['/api/sessions', '/sign-in', '/hooks/any']) {
    expect(await raw(g, `POST ${path}`, { ...AS_OWNER, 'content-length': 1e10 }).status()).toBe(413)
    const slow = raw(g, `POST ${path}`, { ...AS_OWNER, 'content-length': 100 }, '{}')
    expect(await slow.status()).toBe(408)
    await until(() => slow.text().includes('{"error":"The body did not arrive within 0.2 s."}'))
  }
  expect(await g.get('/api/sessions')).toEqual([])
})

test('bad input is refused in JSON with its cause, and leaves no session behind', async () => {
  const g = await startGateway(await scenario())
  const endless = `400000\r\n${' '.repeat(0x400000)}`
  expect(await raw(g, 'POST /api/sessions', { ...AS_OWNER, 'transfer-encoding': 'chunked' }, endless).status()).toBe(
    413,
  )
  const cases: [string, unknown, number, string][] = [
    ['POST /api/sessions', '{"a":', 400, 'not JSON'],
    ['POST /api/sessions', '[]', 400, 'expected object'],
    ['POST /api/sessions', { cwd: '/' }, 400, 'Unrecognized key: "cwd"'],
    ['POST /api/sessions', { agent: '__proto__' }, 400, 'The agents are: main'],
    ['POST /api/sessions', { message: { text: 1 } }, 400, 'message.text'],
    ['POST /api/sessions', { message: { text: ' ' } }, 400, 'empty'],
    ['POST /api/sessions', { message: { text: '\0'.repeat(200_001) } }, 400, 'the limit is 200000'],
    [`POST /api/sessions/${crypto.randomUUID()}/messages`, { text: 'hi' }, 404, 'Nothing was found'],
    ['GET /api/sessions/..%2F..%2Fgateway', undefined, 404, 'Nothing was found'],
    ['GET /api/sessions/%zz', undefined, 400, 'bad escape'],
    ['GET /api/usage?days=many', undefined, 400, 'days'],
    ['DELETE /api/sessions', undefined, 405, 'GET, POST'],
    ['GET /api/nothing', undefined, 404, 'openapi.json'],
    ['GET /api/events', undefined, 426, 'WebSocket'],
    ['GET /..%2Fpackage.json', undefined, 404, 'Nothing answers'],
  ]
  for (const [line, body, status, cause] of cases) {
    const answer = await g.request(...(line.split(' ') as [string, string]), body)
    expect([line, answer.status, answer.body.error]).toEqual([line, status, expect.stringContaining(cause)])
  }
  expect(await g.get('/api/sessions')).toEqual([])
})

test("one token's flood does not hold up another", async () => {
  const s = await scenario()
  const g = await startGateway(s, { config: { requestsPerMinute: 3 } })
  const flood = bearing(g, await printed(s, 'token', 'create', 'flood'))
  const answers = await Promise.all([1, 2, 3, 4].map(() => flood.request('GET', '/api/me')))
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 200, 200, 429])
  await g.get('/api/me')
})

test('a token has a limited number of sockets', async () => {
  const g = await startGateway(await scenario())
  const open = () => raw(g, 'GET /api/events', { ...AS_OWNER, ...UPGRADE }).status()
  const statuses = await Promise.all(Array.from({ length: 257 }, open))
  expect(statuses.sort()).toEqual([...Array(256).fill(101), 429])
})

test('the page needs no credential, and can run only its own files', async () => {
  const g = await startGateway(await scenario())
  for (const [path, type] of [
    ['/', 'html'],
    ['/app.js', 'javascript'],
  ]) {
    const { status, headers } = await client(g.url, {}).request('GET', path!)
    expect([status, headers.get('x-content-type-options')]).toEqual([200, 'nosniff'])
    expect(headers.get('content-type')).toContain(type!)
    expect(headers.get('content-security-policy')).toMatch(
      /^default-src 'self'(; [a-z-]+ 'none')+; frame-ancestors 'none'$/,
    )
  }
})

test('the description gives each route its parameters, its body and its reply', async () => {
  const { openapi, paths } = await (await startGateway(await scenario())).get('/api/openapi.json')
  expect(openapi).toBe('3.1.0')
  expect(paths['/api/sessions/{id}/messages'].post).toMatchObject({
    parameters: [{ name: 'id', in: 'path', required: true }],
    requestBody: { required: true, content: { 'application/json': { schema: { required: ['text'] } } } },
    responses: { 202: { content: { 'application/json': { schema: { properties: { id: { type: 'string' } } } } } } },
  })
  expect(paths['/api/usage'].get.parameters).toMatchObject([{ name: 'days', in: 'query', required: false }])
})

test('a socket catches up after a reconnect, and is told when a restart prevents it', async () => {
  const s = await scenario({ script: [{ text: ['one ', 'two'] }] })
  const g = await startGateway(s)
  const steady = await g.events()
  const { session } = await g.ask('Count')
  const last = await steady.frame(({ isWorking }) => isWorking === false)
  const seen = steady.frames.slice(1, last.seq + 1)
  expect(seen.map(({ seq }) => seq)).toEqual(seen.map((_, at) => at + 1))
  expect(seen.flatMap(({ event }) => (event?.kind === 'delta' ? event.text : [])).join('')).toBe('one two')

  const { run } = steady.hello
  const back = await g.events(`?run=${run}&after=2`)
  await back.frame(({ seq }) => seq === last.seq)
  expect(back.frames.slice(0, last.seq - 1)).toEqual([
    { type: 'hello', run, seq: 2, isCaughtUp: true },
    ...seen.slice(2),
  ])
  expect((await g.events(`?run=${run}&after=99999`)).hello.isCaughtUp).toBe(false)

  const narrow = await g.events(`?session=${session}`)
  await g.post('/api/sessions')
  await g.post(`/api/sessions/${session}/messages`, { text: '/cost' })
  await narrow.frame(({ type }) => type === 'settled')
  expect(narrow.frames[1].type).toBe('accepted')
  back.socket.send('{"type":"config"}')
  expect(await back.closed).toBe(1003)

  narrow.socket.send('x'.repeat(2000))
  expect([1006, 1009]).toContain(await narrow.closed)

  await g.stop()
  expect(await steady.closed).toBe(1001)
  expect((await (await startGateway(s)).events(`?run=${run}&after=0`)).hello.isCaughtUp).toBe(false)
})

test('a reader that has stalled holds up no agent, and is told that it has missed frames', async () => {
  const s = await scenario({ script: [{ text: 'still here' }] })
  const g = await startGateway(s, { config: { agents: { keyless: { model: 'openai/gpt-6.2-sol' } } } })
  const stalled = raw(g, 'GET /api/events', { ...AS_OWNER, ...UPGRADE })
  await until(() => stalled.text().includes('"hello"'))
  stalled.socket.pause()
  // Far more than the journal and the system's buffers hold together.
  for (let sent = 0; sent < 30; sent++) await g.ask('€'.repeat(199_000), { agent: 'keyless' })
  expect((await g.ask('Hello')).text).toBe('still here')
  stalled.socket.resume()
  await until(() => /"seq":[1-9]\d*,"run":"[^"]+","isCaughtUp":false/.test(stalled.text().slice(-1000)))
}, 60_000)

test('status needs no token, and fails for a gateway that is gone', async () => {
  const s = await scenario()
  expect(await command(s, 'status', '--json')).toMatchObject({ code: 1, json: { isRunning: false, isWell: false } })
  const g = await startGateway(s)
  const well = await s.run(['gateway', 'status'], { model: false, env: { HTTP_PROXY: s.url, http_proxy: s.url } })
  expect([well.code, well.stdout]).toEqual([0, expect.stringMatching(/^server +well +http/m)])
  await g.stop('SIGKILL')
  expect(await command(s, 'status')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('No gateway is running'),
  })
})

test('a port in use, or an origin that is none, stops the start with its cause', async () => {
  const s = await scenario()
  const taken = await launch(s, ['--port', new URL(s.url).port]).done
  expect([taken.code, taken.stderr]).toEqual([1, expect.stringContaining('it is in use')])
  configure(s, { origins: ['*'] })
  expect((await launch(s).done).stderr).toContain('origins.0: An origin is like')
})
