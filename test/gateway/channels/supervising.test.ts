import { expect, test } from 'bun:test'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { scenario, until } from '../../support/scenario'
import { afterThisTest } from '../../support/setup'
import { configure, startGateway } from '../helpers'
import { account, connected, startWith, toyService, writePlugin } from './toy'

const healthOf = async (gateway: any, name: string) =>
  (await gateway.request('GET', '/api/health')).body.parts.find(({ part }) => part === `channel ${name}`)

// Hermes #55769, #55992, #102260
test('a channel that is connected but deaf is rebuilt and reported, and so is a dead one, while the rest run', async () => {
  const s = await scenario({ script: [{ text: 'still here' }] })
  const [good, deaf] = [toyService(), toyService()]
  const mute = Bun.listen({ hostname: '127.0.0.1', port: 0, socket: { data() {} } })
  afterThisTest(() => mute.stop(true))
  const gateway = await startWith(s, {
    channels: {
      good: account(good),
      deaf: account(deaf, { silenceSeconds: 3 }),
      hanging: account({ url: `ws://127.0.0.1:${mute.port}` }),
    },
  })
  await good.say('ann', '/help')
  await good.see('ann', /deaf is down, and will be rebuilt: Nothing has come from toy for 3 s/)
  await until(() => deaf.connections > 1, 30_000)
  expect(await healthOf(gateway, 'hanging')).toMatchObject({ isWell: false, detail: 'connecting' })
  expect(good.connections).toBe(1)

  good.drop()
  await good.see('ann', /good is down, and will be rebuilt: the socket closed/)
  await good.say('ann', 'hello')
  await good.see('ann', /^still here$/)
  await good.call('beat')
  expect(await healthOf(gateway, 'good')).toMatchObject({ isWell: true, detail: expect.stringContaining('last heard') })
  expect((await gateway.stop()).code).toBe(0)
}, 60_000)

// Hermes #23783, #26580
test('a second gateway leaves a token alone until the first has let go of it', async () => {
  const s = await scenario()
  const toy = toyService()
  const config = { channels: { toy: account(toy, { token: 'one-token-0123456789' }) } }
  const first = await startWith(s, config)
  const other = join(s.home, 'other')
  mkdirSync(join(other, 'gateway'), { recursive: true })
  writeFileSync(join(other, 'gateway/config.json'), JSON.stringify(config))
  const second = await startGateway(s, { args: ['--plugin-dir', join(s.home, 'toy')], env: { LATIGO_HOME: other } })
  await until(() => second.output.stderr.includes('Its token is in use by another account or another gateway'))
  expect(toy.connections).toBe(1)
  await first.stop('SIGKILL')
  await connected(second, 'toy')
})

// "ClawHavoc"
test('an adapter is shown at its install, and runs only if the user has turned it on, whatever a project says', async () => {
  const s = await scenario()
  const toy = toyService()
  const plugin = (...args: string[]) => s.run(['plugin', ...args], { model: false, env: { LATIGO_TRUST: '1' } })
  const install = await plugin('install', writePlugin(join(s.home, 'toy')), '--yes', '--scope', 'project')
  expect(install.stdout).toContain('adapter.mjs: runs inside the gateway, as the chat service toy')
  configure(s, { channels: { toy: account(toy) } })
  const first = await startGateway(s, { env: { LATIGO_TRUST: '1' } })
  await until(() => first.output.stderr.includes('There is no service "toy"'))
  await first.stop()
  expect(toy.connections).toBe(0)

  expect((await plugin('install', join(s.home, 'toy'), '--yes')).code).toBe(0)
  await connected(await startGateway(s), 'toy')
})
