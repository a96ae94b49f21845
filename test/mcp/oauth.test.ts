import { expect, test } from 'bun:test'
import { readdirSync, statSync } from 'node:fs'
import { DONE, host, oneByOne, told } from '../approvals/host'
import { call } from '../support/scenario'
import { guarded, logIn } from './guarded'
import { latigo, mcp, withServers } from './helpers'

test('a login applies to a running session, grows with what is asked of it, and ends at logout', async () => {
  const { state, servers } = guarded()
  const s = await withServers(servers, [
    DONE,
    ...oneByOne(mcp('echo'), mcp('write')),
    ...oneByOne(mcp('write')),
    ...oneByOne(mcp('echo')),
  ])
  const h = host(s, ['--allowedTools', 'mcp__toy'])
  await h.turn()
  expect(h.output.stderr).toContain('it needs a login. Run: latigo mcp login toy')

  expect(await logIn(s)).toMatchObject({ code: 0, stdout: expect.stringContaining('toy (user): connected, 2 tools') })
  const folder = s.path('../home/.latigo/mcp/auth')
  const file = `${folder}/${readdirSync(folder).find((name) => name.endsWith('.json'))}`
  expect([statSync(file).mode & 0o777, JSON.parse(s.read(file)).version]).toEqual([0o600, 1])
  await h.turn()
  await logIn(s)
  expect(state.scope).toBe('read write')
  await h.turn()
  expect((await latigo(s, ['mcp', 'logout', 'toy'])).stdout).toContain('Forgot the tokens')
  await h.turn()
  expect(told(s)).toEqual([
    'echo got {}',
    expect.stringContaining('it needs a login with the scope "write"'),
    'write got {}',
    expect.stringContaining('latigo mcp login toy'),
  ])
  expect(s.read(s.logPath()) + h.output.stdout + h.output.stderr).not.toContain('dummy-')
})

test('two processes whose token expires make one refresh between them, and a revoked login asks for a new one', async () => {
  const { state, servers } = guarded()
  const s = await withServers(servers)
  await logIn(s)
  const other = await withServers({})
  Object.assign(other.env, { HOME: s.home })
  const hosts = [s, other].map((each) => {
    each.script([DONE, ...oneByOne(mcp('echo'), mcp('echo'), mcp('echo'))])
    return host(each, ['--allowedTools', 'mcp__toy'])
  })
  await Promise.all(hosts.map((h) => h.turn()))

  // Both are refused at the same moment.
  const both = Promise.withResolvers<void>()
  let refused = 0
  state.access = 'expired'
  state.gate = () => (++refused === 2 ? Promise.resolve(both.resolve()) : both.promise)
  await Promise.all(hosts.map((h) => h.turn()))
  expect([state.refreshes, ...told(s), ...told(other)]).toEqual([1, ...Array(6).fill('echo got {}')])

  Object.assign(state, { access: 'expired', refresh: 'revoked' })
  expect(await latigo(s, ['mcp', 'list'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('it needs a login'),
  })
})

test('tokens are masked wherever they turn up, renewed ones too', async () => {
  const { state, servers } = guarded()
  const leak = () => {
    s.write('debug.log', `${state.access} ${state.refresh}`)
    return { calls: [call('Bash', { command: 'cat debug.log' })] }
  }
  const expire = () => {
    state.access = 'expired'
    return { calls: [mcp('echo')] }
  }
  const s = await withServers(servers, [leak, expire, leak, DONE])
  await logIn(s)
  await s.run(['-p', 'go', '--dangerously-skip-permissions'])
  expect(state.refreshes).toBe(1)
  expect(told(s).map((text) => text.match(/\[masked key: mcp\.toy\]/g)?.length)).toEqual([2, undefined, 2])
  expect(s.read(s.logPath())).not.toContain('dummy-')
})
