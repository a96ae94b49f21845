import { expect, test } from 'bun:test'
import { createHmac } from 'node:crypto'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { startProcess } from '../support/process'
import { needs, scenario, until } from '../support/scenario'
import { command } from './api/helpers'
import { client, configure, database, startGateway, TOKEN } from './helpers'

const unwell = async (g: ReturnType<typeof client>) =>
  (await g.get('/api/health')).parts.filter(({ isWell }: any) => !isWell)

test('an agent with no key is named at the start and in the status, until a key is stored', async () => {
  const s = await scenario()
  const g = await startGateway(s, { config: { agents: { keyless: { model: 'openai/gpt-6.2-sol' } } } })
  await until(() => /keyless cannot answer.*latigo auth login/.test(g.output.stderr))
  expect(await unwell(g)).toMatchObject([{ part: 'agent keyless' }])
  expect(await command(s, 'status')).toMatchObject({ code: 1, stdout: expect.stringMatching(/agent keyless +unwell/) })
  await s.run(['auth', 'login', 'openai'], { model: false, stdin: 'sk-a-key-for-the-test-0123456789\n' })
  expect(await unwell(g)).toEqual([])
})

test('a dead reply can be discarded, which ends the ill health, and one that still waits cannot', async () => {
  const g = await scenario().then(async (s) => ({ ...(await startGateway(s)), sql: database(s) }))
  const insert =
    'INSERT INTO outbox (key, address, body, state, due, posted) VALUES (?, ?, \'{"text":"hi"}\', ?, 9e15, 0)'
  for (const state of ['dead', 'waiting']) g.sql(insert, state, '{"account":"lost","chat":"1"}', state)
  expect(await unwell(g)).toMatchObject([{ part: 'outbox' }])
  const statuses: number[] = []
  for (const key of ['waiting', 'dead', 'dead']) statuses.push((await g.request('DELETE', `/api/outbox/${key}`)).status)
  expect(statuses).toEqual([409, 200, 404])
  expect(await g.get('/api/outbox')).toMatchObject([{ key: 'waiting' }])
  expect(await unwell(g)).toEqual([])
})

const PRIVATE_MOUNTS = ['--map-root-user', '--mount']

needs(
  'unshare',
  ...PRIVATE_MOUNTS,
  'true',
)(
  'on a full disk, senders are told to try again, the owner is told why, and all is well once there is room',
  async () => {
    const s = await scenario({ script: [{ text: 'back' }] })
    const secret = 'a-secret-for-the-hook'
    configure(s, { agents: { hooked: {} }, webhooks: { ci: { secret, agent: 'hooked', prompt: 'Look.' } } })
    const disk = join(s.home, 'disk')
    mkdirSync(disk)
    const script =
      'mount -t tmpfs -o size=4m none "$LATIGO_HOME" && cp -r ~/.latigo/gateway "$LATIGO_HOME" && exec "$@"'
    const gateway = [...s.command(['gateway', '--port', '0'], false), '--model', 'sonnet']
    const { child, output } = startProcess('unshare', [...PRIVATE_MOUNTS, 'sh', '-c', script, 'sh', ...gateway], {
      cwd: s.repo,
      env: { ...s.env, LATIGO_HOME: disk, LATIGO_GATEWAY_TOKEN: TOKEN },
    })
    const [, url = ''] = await until(() => /^Listening on (\S+)/m.exec(output.stdout), 30_000)
    const g = client(url, { authorization: `Bearer ${TOKEN}` })
    const filler = `/proc/${child.pid}/root${disk}/filler`
    expect(() => writeFileSync(filler, Buffer.alloc(5_000_000))).toThrow('ENOSPC')

    const signature = `sha256=${createHmac('sha256', secret).update('{}').digest('hex')}`
    for (const answer of [
      await g.request('POST', '/api/sessions', { message: { text: 'hi' } }),
      await client(url, { 'x-hub-signature-256': signature }).request('POST', '/hooks/ci', '{}'),
    ]) {
      expect([answer.status, answer.headers.get('retry-after')]).toEqual([503, '60'])
      expect(answer.body.error).not.toContain(disk)
    }
    await until(() => output.stderr.includes('disk is full'))
    expect(await unwell(g)).toMatchObject([{ part: 'database', detail: expect.stringContaining('disk is full') }])

    rmSync(filler)
    expect(await unwell(g)).toEqual([])
    expect((await g.ask('hi')).text).toBe('back')
  },
)
