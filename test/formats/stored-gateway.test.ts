// Today's gateway opens what an earlier one stored. `record.check.ts` made the archives.
import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { account, startWith, toyService } from '../gateway/channels/toy'
import { client, database, startGateway } from '../gateway/helpers'
import { memoryCommand, memoryFile, open } from '../gateway/memory/helpers'
import { call, scenario, until } from '../support/scenario'
import { unpack } from './archive'
import { ASKED, AUTOMATION, chatsOn, latigo, PICKER, sendEvent } from './samples'

const OK = { text: 'ok' }

test('the gateway keeps its settings, tokens, conversations and schedules, and answers nothing twice', async () => {
  const s = await scenario({ script: [OK] })
  const files = unpack(s, 'v1/gateway')
  // Ahead of the start, which clears out old runs.
  expect((await latigo(s, 'cron list')).stdout).toMatch(/digest.*paused/is)
  expect((await latigo(s, 'cron history digest')).stdout).toContain('The digest.')

  const { url } = await startGateway(s, { env: { LATIGO_GATEWAY_TOKEN: undefined } })
  const bearing = (file: string) => client(url, { authorization: `Bearer ${files.get(file)?.trim()}` })
  const [owner, reader] = [bearing('gateway/token'), bearing('reader-token')]
  expect(JSON.stringify(await reader.get('/api/agents'))).toContain('helper')
  expect((await reader.request('POST', '/api/sessions', {})).status).toBe(403)

  const [log = ''] = [...files].find(([path, text]) => path.startsWith('projects') && text.includes('Hello back'))!
  await owner.ask('Again', { session: /([\w-]+)\.jsonl/.exec(log)?.[1] })
  expect(s.requests.map(({ text }) => text)).toEqual([expect.stringMatching(/Hello gateway.*Hello back.*Again/s)])
})

test('its memory keeps notes, their index, a proposed skill and the files as they were before', async () => {
  const s = await scenario(PICKER)
  unpack(s, 'v1/gateway-memory')
  expect(JSON.parse((await memoryCommand(s, 'notes', '--json')).stdout)).toMatchObject([
    { text: 'The owner has moved to Porto', state: 'promoted', files: ['owner.md'] },
    { origin: 'webhook', state: 'withheld' },
    { text: 'The owner keeps a tortoise', state: 'new' },
  ])
  await memoryCommand(s, 'accept', 'pack')
  expect(s.read('.latigo/skills/pack/SKILL.md')).toContain('Pack the boxes.')
  expect(s.read(memoryFile(s, 'owner.md'))).toBe('The owner lives in Porto.\n')
  await memoryCommand(s, 'restore')
  expect(s.read(memoryFile(s, 'owner.md'))).toBe('The owner lives in Lisbon.\n')

  const g = await open(s)
  const [found] = await g.play(g.begin(), [call('MemorySearch', { query: 'heron' })])
  expect(found).toMatch(/note #2, unverified.*trust the heron/)
})

test('its chats carry on from a kill: a pairing, a letter, a question and half a reply', async () => {
  const s = await scenario({
    threads: { '[asks]': [{ calls: [ASKED] }, { text: 'Made.' }], '[streams]': [{ text: 'The whole reply.' }] },
  })
  unpack(s, 'v1/gateway-channels')
  const sql = database(s)
  // As if it had been killed a moment ago.
  sql('UPDATE approvals SET expires = ?', Date.now() + 3600_000)
  sql('UPDATE outbox SET due = 0, posted = ?', Date.now())
  const [[approval], [draft]] = [sql('SELECT id FROM approvals'), sql('SELECT id FROM drafts')]
  const [asked] = sql("SELECT receipts ->> 0 AS id FROM outbox WHERE key LIKE 'approval/%'")
  const toy = toyService()
  toy.messages.push(...[draft, asked].map(({ id }) => ({ id, chat: 'ann', text: 'As it was', versions: [] })))
  expect((await latigo(s, 'gateway pair')).stdout).toMatch(/^paired +toy:bob "Bob"/)

  await startWith(s, chatsOn(account(toy)))
  await toy.see('bob', /The owner has let you in/)
  expect(await toy.see('ann', /^The whole reply\.$/)).toBe(toy.messages[0])
  // The service sends the first message again, and it is known.
  await toy.say('ann', '[asks]', { id: 'first' })
  await toy.say('ann', `/approve ${approval.id}`)
  await toy.see('ann', /^Made\.$/)
  expect(existsSync(s.path('made'))).toBe(true)
  expect(toy.messages[1].text).toMatch(/touch made.*was allowed/s)
  expect(sql('SELECT text FROM inbox ORDER BY rowid')).toEqual([{ text: '[asks]' }, { text: '[streams]' }])
})

test("it keeps a webhook's events, an agent's time to wake, and its alerts", async () => {
  const s = await scenario({ script: [{ text: 'HEARTBEAT_OK' }] })
  unpack(s, 'v1/gateway-automation')
  const sql = database(s)
  sql('UPDATE alerts SET time = ?', Date.now())
  sql('UPDATE wakeups SET due = 0')
  const g = await startGateway(s, { config: AUTOMATION })
  expect(await (await sendEvent(g.url, '{"build":1}')).json()).toEqual({ isRepeat: true })
  expect((await latigo(s, 'cron history hook:ci')).stdout).toContain('queued')
  expect(await g.get('/api/alerts')).toMatchObject([{ text: expect.stringContaining('Exit code 7') }])
  expect((await until(() => s.requests[0], 30_000)).text).toContain('Your note: See the oven')
})

test("it sets aside an instruction file that appeared while a visitor's command was left running", async () => {
  const s = await scenario({ files: { 'AGENTS.md': "The owner's.\n", 'CLAUDE.md': 'Planted.\n' } })
  unpack(s, 'v1/gateway-watch')
  const g = await startGateway(s)
  await until(() => !existsSync(s.path('CLAUDE.md')), 30_000)
  await g.stop()
  expect(s.read('AGENTS.md')).toBe("The owner's.\n")
})
