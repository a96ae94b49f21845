import { expect, test } from 'bun:test'
import { readFileSync, statSync } from 'node:fs'
import { call, scenario, until } from '../../support/scenario'
import { client, database, gatewayFile, startGateway, TOKEN } from '../helpers'
import { AS_OWNER, bearing, command, printed, raw, signIn, swap, UPGRADE } from './helpers'

// CVE-2026-25593, CVE-2026-7112
test('every path under /api answers 401 without a credential, on loopback too', async () => {
  const g = await startGateway(await scenario())
  const { paths } = await g.get('/api/openapi.json')
  const known = Object.entries<object>(paths).flatMap(([path, methods]) => Object.keys(methods).map((m) => [m, path]))
  expect(known).toContainEqual(['post', '/api/sessions/{id}/messages'])
  const odd = ['/api', '/api/', '/api/nothing', '/api/%zz', '/x/../api/me'].flatMap((path) =>
    ['get', 'put', 'options', 'head'].map((method) => [method, path]),
  )
  for (const [method, path] of [...known, ...odd])
    expect([method, path, await raw(g, `${method!.toUpperCase()} ${path}`).status()]).toEqual([method, path, 401])
  expect(await raw(g, 'GET /api/events', UPGRADE).status()).toBe(401)
  expect(await raw(g, 'POST /api/sessions', { 'content-length': 1e10 }).status()).toBe(401)
  for (const authorization of ['Bearer ', 'Bearer undefined', `Bearer ${TOKEN}x`, `Basic ${TOKEN}`])
    expect(await raw(g, 'GET /api/me', { authorization }).status()).toBe(401)
  for (const headers of [{}, AS_OWNER]) {
    const refused = await client(g.url, headers).request('GET', `/api/me?token=${TOKEN}`)
    expect([refused.status, refused.body.error]).toEqual([401, expect.stringContaining('not taken in a URL')])
  }
})

// CVE-2026-25253, ClawJacked
test("another site's page is refused, even with the cookie, and so is another name for this address", async () => {
  const g = await startGateway(await scenario(), { config: { origins: ['https://Agent.example.com/'] } })
  expect(g.link).toStartWith('https://agent.example.com/#ticket=')
  const signedIn = await swap(g, g.link, { origin: 'https://agent.example.com' })
  expect(signedIn.headers.get('set-cookie')).toEndWith('; HttpOnly; SameSite=Strict; Secure')
  const cookie = signedIn.headers.get('set-cookie')!.split(';')[0]!
  const statusOf = (line: string, headers: object) => raw(g, line, { cookie, ...headers }).status()

  for (const origin of ['https://other.example', 'null', 'http://127.0.0.1:1', 'http://agent.example.com']) {
    expect(await statusOf('GET /api/events', { ...UPGRADE, origin })).toBe(403)
    for (const path of ['/api/sessions', '/sign-out']) expect(await statusOf(`POST ${path}`, { origin })).toBe(403)
  }
  for (const host of [`other.example:${g.port}`, `127.0.0.1.other.example:${g.port}`, 'a b'])
    for (const path of ['/', '/api/me']) expect(await statusOf(`GET ${path}`, { host })).toBe(403)
  const proxied = { host: 'agent.example.com', origin: 'https://agent.example.com' }
  expect(await statusOf('GET /api/events', { ...UPGRADE, ...proxied })).toBe(101)
  expect(await statusOf('GET /api/me', { host: `localhost:${g.port}` })).toBe(200)
})

test('a link works once and briefly, and its cookie lasts until sign-out, across a restart', async () => {
  const s = await scenario()
  const first = await startGateway(s)
  const ticket = first.link.split('=')[1]!
  expect((await bearing(first, ticket).request('GET', '/api/me')).status).toBe(401)
  expect((await swap(first, `#ticket=${TOKEN}`)).status).toBe(401)
  const browser = await signIn(first, first.link)
  expect((await swap(first, first.link)).body.error).toContain('latigo gateway link')
  await first.stop()
  expect((await command(s, 'link')).stderr).toContain('No gateway is running')

  const g = await startGateway(s, { args: ['--port', first.port] })
  expect(await browser.get('/api/me')).toEqual({ name: 'owner', scope: 'admin' })
  const events = await browser.events()
  await browser.post('/sign-out')
  expect(await events.closed).toBe(4401)
  expect((await browser.request('GET', '/api/me')).status).toBe(401)

  expect((await swap(g, await printed(s, 'link'))).status).toBe(200)
  database(s)("UPDATE passes SET expires = expires - 600000 WHERE kind = 'ticket'")
  expect((await swap(g, g.link)).status).toBe(401)
})

// GHSA-m8wm-r5vq-qjpg
test.each(['revoke', 'rotate'])('%s ends a token at once, with its sockets, cookies and links', async (verb) => {
  const s = await scenario()
  const g = await startGateway(s)
  const token = await printed(s, 'token', 'create', 'phone', '--scope', 'read')
  const holders = [bearing(g, token), await signIn(g, await printed(s, 'link', 'phone'))]
  const unused = await printed(s, 'link', 'phone')
  const sockets = await Promise.all(holders.map((each) => each.events()))
  expect(await holders[1]!.get('/api/me')).toEqual({ name: 'phone', scope: 'read' })
  expect(await printed(s, 'token', 'list')).toMatch(/^owner +admin .*\nphone +read /)
  const stored = ['gateway.db', 'gateway.db-wal'].map((name) => readFileSync(gatewayFile(s, name), 'latin1')).join()
  for (const secret of [token, TOKEN, unused.split('=')[1]!]) expect(stored).not.toContain(secret)

  const next = await printed(s, 'token', verb, 'phone')
  for (const holder of holders) expect((await holder.request('GET', '/api/me')).status).toBe(401)
  expect((await swap(g, unused)).status).toBe(401)
  expect(await Promise.all(sockets.map(({ closed }) => closed))).toEqual([4401, 4401])
  if (verb === 'rotate') expect((await bearing(g, next).get('/api/me')).scope).toBe('read')
})

test('the token commands say what is wrong', async () => {
  const s = await scenario()
  await startGateway(s)
  for (const [args, cause] of [
    ['create owner', 'is taken'],
    ['create a/b', 'A name takes'],
    ['create a --scope root', 'The scopes are: read, chat'],
    ['revoke nobody', 'no token named "nobody"'],
    ['revoke owner', 'always has a token'],
    ['rotate owner', 'comes from LATIGO_GATEWAY_TOKEN'],
  ])
    expect(await command(s, 'token', ...args!.split(' '))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(cause!),
    })
})

// CVE-2026-7112
test('a blank variable gives a generated token, which a rotation or a variable replaces', async () => {
  const s = await scenario()
  const blank = { env: { LATIGO_GATEWAY_TOKEN: ' ' } }
  const saved = () => readFileSync(gatewayFile(s, 'token'), 'utf8').trim()
  const first = await startGateway(s, blank)
  const generated = saved()
  expect(statSync(gatewayFile(s, 'token')).mode & 0o777).toBe(0o600)
  expect((await first.request('GET', '/api/me')).status).toBe(401)
  expect((await first.stop()).stdout).not.toContain(generated)

  const second = await startGateway(s, blank)
  await bearing(second, generated).get('/api/me')
  expect(await printed(s, 'token', 'rotate', 'owner')).toBe(saved())
  expect((await bearing(second, generated).request('GET', '/api/me')).status).toBe(401)
  const browser = await signIn(second, await printed(s, 'link'))
  await second.stop()

  const third = await startGateway(s, { args: ['--port', second.port], env: { LATIGO_GATEWAY_TOKEN: 'é t' } })
  expect(await raw(third, 'GET /api/me', { authorization: 'Bearer é t' }).status()).toBe(200)
  await until(() => third.output.stderr.includes('is short'))
  for (const old of [browser, bearing(third, saved())]) expect((await old.request('GET', '/api/me')).status).toBe(401)
})

test.each([TOKEN, undefined])("an agent's commands neither get the token nor show it: %p", async (given) => {
  const s = await scenario()
  const g = await startGateway(s, { args: ['--allowedTools', 'Bash'], env: { LATIGO_GATEWAY_TOKEN: given } })
  const token = given ?? readFileSync(gatewayFile(s, 'token'), 'utf8').trim()
  s.write('copy.txt', token)
  const calls = [
    call('Bash', { command: 'printenv LATIGO_GATEWAY_TOKEN || cat copy.txt' }),
    call('Bash', { command: 'printenv' }),
    call('Read', { file_path: gatewayFile(s, 'token') }),
  ]
  s.script([{ calls }, { text: 'done' }])
  await bearing(g, token).ask('Look')
  const [copy, variables, read] = s.requests[1]!.results
  expect(copy?.text).toBe('[masked key: LATIGO_GATEWAY_TOKEN]')
  expect(variables?.text).toContain('HOME=')
  expect(variables?.text).not.toContain('LATIGO_GATEWAY_TOKEN')
  expect(read?.text).toMatch(/denied/i)
})

// GHSA-rqpp-rjj8-7wv8
test("a scope comes from the stored token, and below admin the owner's sessions are out of reach", async () => {
  const s = await scenario({ script: [{ text: 'private walrus' }] })
  const g = await startGateway(s)
  const holder = async (scope: string) => bearing(g, await printed(s, 'token', 'create', scope, '--scope', scope))
  const [reader, chatter, approver] = [await holder('read'), await holder('chat'), await holder('approve')]
  const events = await chatter.events()
  const { id, message } = await g.post('/api/sessions', { message: { text: 'mine', key: 'k' } })
  await g.resultOf(message)

  const statuses = (method: string, path: string, body?: object) =>
    Promise.all([reader, chatter, approver].map(async (each) => (await each.request(method, path, body)).status))
  for (const path of [`sessions/${id}`, `messages/${message.id}`, 'outbox', 'alerts?scope=admin'])
    expect(await statuses('GET', `/api/${path}`)).toEqual([403, 403, 403])
  for (const action of ['messages', 'interrupt', 'undo', 'redo'])
    expect(await statuses('POST', `/api/sessions/${id}/${action}`, { text: 'hi' })).toEqual([403, 403, 403])
  expect(await statuses('POST', '/api/approvals/none', { verdict: 'allow' })).toEqual([403, 403, 404])
  expect(await statuses('POST', '/api/sessions', { isOwners: true })).toEqual([403, 400, 400])
  for (const query of ['', '?q=walrus']) expect(await chatter.get(`/api/sessions${query}`)).toEqual([])

  // Optional, since a stranger's agent does not start on a machine with no sandbox.
  s.script([{ text: 'public', breaksPrefix: true, optional: true }])
  const theirs = await chatter.post('/api/sessions', { message: { text: 'theirs', key: 'k' } })
  expect(theirs.isOwners).toBe(false)
  expect(database(s)('SELECT origin FROM inbox ORDER BY rowid')).toEqual([{ origin: 'owner' }, { origin: 'stranger' }])
  await events.frame(({ type }) => type === 'settled')
  expect(JSON.stringify(events.frames)).not.toContain(id)
  expect(await reader.get('/api/sessions')).toMatchObject([{ id: theirs.id }])
})

test('wrong tokens are soon refused and reported, and the right one still gets in', async () => {
  const g = await startGateway(await scenario())
  const guess = async () => (await bearing(g, crypto.randomUUID()).request('GET', '/api/me')).status
  const statuses = await Promise.all(Array.from({ length: 25 }, guess))
  expect(statuses.sort()).toEqual([...Array(20).fill(401), ...Array(5).fill(429)])
  expect((await swap(g, '#ticket=wrong')).headers.get('retry-after')).toMatch(/^\d+$/)
  expect(await g.get('/api/alerts')).toMatchObject([{ text: expect.stringContaining('wrong tokens') }])
  expect((await swap(g, g.link)).status).toBe(200)
  expect(await raw(g, 'GET /api/me').status()).toBe(401)
})
