// What a chat is shown when things go slowly or wrong, and who else may see it.
import { expect, test } from 'bun:test'
import { sandboxTest } from '../../sandbox/helpers'
import { call, scenario, until } from '../../support/scenario'
import { bearing, printed } from '../api/helpers'
import { MINUTE, startOnClock } from '../automation/helpers'
import { database, startGateway } from '../helpers'
import { account, connected, toyGateway, toyService, writePlugin } from './toy'

async function toyOnClock(s, settings: object) {
  const toy = toyService()
  const config = { channels: { toy: account(toy, { silenceSeconds: 3600, ...settings }) } }
  const gateway = await startOnClock(s, { config, args: ['--plugin-dir', writePlugin(`${s.home}/toy`)] })
  return { toy, gateway }
}

test('without edits, progress is a line of its own, at most one in half a minute', async () => {
  const gates = [Promise.withResolvers(), Promise.withResolvers()]
  const read = (file_path: string) => ({ calls: [call('Read', { file_path })] })
  const s = await scenario({
    files: { 'a.txt': 'a', 'b.txt': 'b' },
    script: [
      read('a.txt'),
      () => gates[0].promise.then(() => read('b.txt')),
      () => gates[1].promise.then(() => ({ text: 'done' })),
    ],
  })
  const { toy, gateway } = await toyOnClock(s, { isPlain: true })
  const texts = () => toy.messages.map(({ text }) => text)
  await connected(gateway, 'toy')
  await toy.say('ann', 'go')
  await toy.see('ann', /a\.txt/)
  gates[0].resolve(0)
  await until(() => s.requests[2])
  await gateway.pass(1000)
  await gateway.pass(1000)
  expect(texts()).toEqual(['Working: `Read a.txt`'])
  await gateway.pass(MINUTE / 2)
  await toy.see('ann', /b\.txt/)
  gates[1].resolve(0)
  await toy.see('ann', /^done$/)
  expect(texts()).toEqual(['Working: `Read a.txt`', 'Working: `Read b.txt`', 'done'])
})

test('a channel that keeps failing is left alone for longer each time, and reported once', async () => {
  const s = await scenario()
  const { toy, gateway } = await toyOnClock(s, {})
  const count = (text: string, words: string) => text.split(words).length - 1
  for (let drops = 1; drops <= 8; drops++) {
    await until(() => count(gateway.output.stdout, 'toy is connected') === drops)
    toy.drop()
    await until(() => count(gateway.output.stderr, 'toy is down') === drops)
    await gateway.pass(drops < 8 ? 70_000 : 30_000)
  }
  await gateway.pass(1000)
  expect(toy.connections).toBe(8)
  await gateway.pass(2 * MINUTE)
  await until(() => toy.connections === 9)
  expect(gateway.alerts()).toHaveLength(1)
}, 90_000)

test('a question that expires says so, and loses its buttons', async () => {
  const s = await scenario({ script: [{ calls: [call('Bash', { command: 'touch made' })] }, { text: 'gave up' }] })
  const { toy } = await toyGateway(s)
  await toy.say('ann', 'go')
  const question = await toy.see('ann', /\/approve/)
  const [{ value: allow }] = question.buttons
  database(s)('UPDATE approvals SET expires = 0')
  await toy.see('ann', /^gave up$/)
  expect([question.text, question.buttons]).toEqual([expect.stringMatching(/has expired\.$/), undefined])
  expect(await toy.call('press', { id: 'ann', name: 'ann' }, allow)).toBe('That approval was expired already.')
})

sandboxTest("a model's error is told to the owner, and not to a guest", async () => {
  const failing = [{ status: 400, message: 'the walrus account is closed' }]
  const s = await scenario({ threads: { '[a]': [...failing], '[b]': [...failing] } })
  const { toy } = await toyGateway(s, { strangers: 'pair' })
  database(s)("INSERT INTO pairings VALUES ('toy', 'toy', 'bob', 'Bob', 'bob', NULL, 0)")
  await toy.say('ann', '[a]')
  await toy.say('bob', '[b]')
  await toy.see('ann', /^Stopped: .*walrus/s)
  await toy.see('bob', /./)
  expect(toy.texts('bob')).toEqual(['The agent had to stop. Its owner can see why.'])
})

test("a token below admin enters neither a guest's chat nor a guest's run", async () => {
  const s = await scenario()
  const gateway = await startGateway(s)
  const chatter = bearing(gateway, await printed(s, 'token', 'create', 'phone', '--scope', 'chat'))
  const statuses = []
  for (const terms of [{}, { replyTo: { account: 'toy', chat: 'bob' } }, { purpose: { kind: 'cron' } }]) {
    const { id } = await chatter.post('/api/sessions', {})
    database(s)('UPDATE conversations SET terms = json_patch(terms, ?) WHERE session = ?', JSON.stringify(terms), id)
    statuses.push((await chatter.request('GET', `/api/sessions/${id}`)).status)
    statuses.push((await chatter.request('POST', `/api/sessions/${id}/interrupt`, {})).status)
  }
  expect(statuses).toEqual([200, 200, 403, 403, 403, 403])
  expect(await chatter.get('/api/sessions')).toHaveLength(1)
})
