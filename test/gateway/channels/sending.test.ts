import { expect, test } from 'bun:test'
import { readdirSync } from 'node:fs'
import { call, scenario, until } from '../../support/scenario'
import { database, gatewayFile } from '../helpers'
import { account, startWith, toyGateway, toyService } from './toy'

const PARAGRAPHS = ['one', 'two', 'three'].map((word) => `${word} `.repeat(12).trim())

// Hermes #47056, #60121
test('only an id counts as delivery, and no part goes twice, through a refusal and a crash', async () => {
  const s = await scenario({ script: [{ text: PARAGRAPHS.join('\n\n') }] })
  const settings = { limit: 80, isPlain: true }
  const { toy, gateway } = await toyGateway(s, settings)
  const faults: object[] = [{ error: { message: '429', retryAfterMs: 10 } }, { value: '' }]
  toy.intercept = (_, { text }) =>
    text === PARAGRAPHS[1] ? faults.shift() : text === PARAGRAPHS[2] ? { value: '' } : undefined
  await toy.say('ann', 'talk')
  const letter = () => database(s)('SELECT state, receipts, attempts FROM outbox')[0]
  await until(() => letter()?.attempts === 3, 30_000)
  expect(letter()).toMatchObject({ state: 'waiting', receipts: '["m0","m1"]' })
  await gateway.stop('SIGKILL')

  toy.intercept = () => undefined
  await startWith(s, { channels: { toy: account(toy, settings) } })
  await until(() => letter().state === 'delivered', 30_000)
  expect(toy.texts('ann')).toEqual(PARAGRAPHS)
}, 60_000)

// OpenClaw #75131
test('a message that is refused for good is tried once and kept, and the owner is told without the token', async () => {
  const s = await scenario({ script: [{ text: 'unwelcome' }] })
  const { toy } = await toyGateway(s, { token: 'a-bot-token-0123456789', isPlain: true })
  let tries = 0
  const error = { message: '400 from /bot/a-bot-token-0123456789', isPermanent: true }
  toy.intercept = (_, { text }) => (text === 'unwelcome' && ++tries ? { error } : undefined)
  await toy.say('ann', 'talk')
  expect((await toy.see('ann', /could not be delivered/)).text).toEndWith('400 from /bot/[masked key: token]')
  expect(tries).toBe(1)
  expect(database(s)("SELECT body ->> 'text' AS text FROM outbox WHERE state = 'dead'")).toEqual([
    { text: 'unwelcome' },
  ])
})

test('a reply streams into the one message that it ends in, with no part of a key, and tools show while they run', async () => {
  const [first, second] = [Promise.withResolvers(), Promise.withResolvers()]
  const s = await scenario({
    files: { 'a.txt': 'a' },
    script: [
      { calls: [call('Read', { file_path: 'a.txt' })] },
      async () => {
        await first.promise
        const text = ['A: two words of secret. B: fake-anthropic-k', 'ey. The end.']
        return { text, pause: { after: 'first_delta', until: second.promise } }
      },
    ],
  })
  const toy = toyService()
  await startWith(
    s,
    { channels: { toy: account(toy, { phrase: '$' + '{PHRASE}' }) } },
    { PHRASE: 'two words of secret' },
  )
  await toy.say('ann', 'talk')
  await toy.see('ann', /^Working: `Read a.txt`$/)
  first.resolve(0)
  const draft = await toy.see('ann', /…$/)
  second.resolve(0)
  await toy.see('ann', /The end\.$/)
  expect(draft.versions[0]).toBe('A: [masked key: PHRASE]. B:\n\n…')
  expect(draft.text).toBe('A: [masked key: PHRASE]. B: [masked key: ANTHROPIC_API_KEY]. The end.')
  expect(toy.messages).toHaveLength(2)
})

test('the reply after a crash replaces the draft from before it, and a draft that is gone is sent anew', async () => {
  const gate = Promise.withResolvers()
  const s = await scenario({
    script: [
      { text: ['Half ', 'never'], stall: true },
      { text: 'Whole.' },
      { text: ['Again ', 'whole.'], pause: { after: 'first_delta', until: gate.promise } },
    ],
  })
  const { toy, gateway } = await toyGateway(s)
  await toy.say('ann', 'talk')
  await until(() => database(s)('SELECT 1 FROM drafts').length)
  await gateway.stop('SIGKILL')
  await startWith(s, { channels: { toy: account(toy) } })
  await toy.see('ann', /^Whole\.$/)
  expect(toy.messages).toHaveLength(1)

  await toy.say('ann', 'more')
  await toy.see('ann', /^Again/)
  toy.intercept = (method) => (method === 'edit' ? { error: { message: 'deleted', isPermanent: true } } : undefined)
  gate.resolve(0)
  await toy.see('ann', /^Again whole\.$/)
})

// CVE-2026-26322
test('SendFile sends to its own chat what the rules let it read, and nothing that holds a key', async () => {
  const inputs = [
    { file_path: 'report.txt' },
    { file_path: 'report.txt', chat: 'elsewhere' },
    { file_path: 'closed.txt' },
    { file_path: 'keys.txt' },
    { file_path: '.' },
  ]
  const s = await scenario({
    files: { 'report.txt': 'figures', 'closed.txt': 'closed', 'keys.txt': 'fake-anthropic-key' },
    script: [
      { calls: inputs.map((input) => call('SendFile', input)) },
      { text: 'sent' },
      { text: 'no chat', breaksPrefix: true },
    ],
  })
  const { toy, gateway } = await toyGateway(s, {}, { agents: { main: { deny: ['Read(closed.txt)'] } } })
  await toy.say('ann', 'send them')
  await toy.see('ann', /^sent$/)
  expect(s.requests[1].results.map(({ text }) => text)).toEqual(
    ['on its way', 'chat is not a parameter', 'Read(closed.txt)', 'holds a key', 'not a regular file'].map((words) =>
      expect.stringContaining(words),
    ),
  )
  expect(toy.messages.filter(({ file }) => file)).toMatchObject([{ chat: 'ann', name: 'report.txt', file: 'figures' }])
  expect(readdirSync(gatewayFile(s, 'outgoing'))).toEqual([])
  await gateway.ask('by the API')
  expect(s.requests[2].toolNames).not.toContain('SendFile')
})

test("a chat's next part waits for the service's pace, and holds up no other chat", async () => {
  const s = await scenario({ script: [{ text: PARAGRAPHS.join('\n\n') }] })
  const { toy } = await toyGateway(s, { limit: 80, isPlain: true, paceMs: 3600_000 })
  await toy.say('ann', 'talk')
  await until(() => database(s)("SELECT 1 FROM outbox WHERE receipts != '[]'").length)
  await toy.say('666', 'hello')
  await toy.see('666', /Your id/)
  expect(toy.texts('ann')).toEqual([PARAGRAPHS[0]])
})

test('a dead letter that is discarded takes the copy of its file with it', async () => {
  const s = await scenario({
    files: { 'report.txt': 'figures' },
    script: [{ calls: [call('SendFile', { file_path: 'report.txt' })] }, { text: 'sent' }],
  })
  const { toy, gateway } = await toyGateway(s)
  toy.intercept = (_, { file }) => (file ? { error: { message: 'no files here', isPermanent: true } } : undefined)
  await toy.say('ann', 'send it')
  const isDead = ({ state }: any) => state === 'dead'
  const { key } = await until(async () => (await gateway.get('/api/outbox')).find(isDead), 30_000)
  expect(readdirSync(gatewayFile(s, 'outgoing'))).toEqual([key])
  await gateway.delete(`/api/outbox/${key}`)
  expect(readdirSync(gatewayFile(s, 'outgoing'))).toEqual([])
})
