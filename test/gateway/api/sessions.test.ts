import { expect, test } from 'bun:test'
import { mkdirSync, rmSync } from 'node:fs'
import * as shapes from '../../../src/gateway/http/shapes'
import { call, scenario, until } from '../../support/scenario'
import { database, startGateway } from '../helpers'

const edit = [
  { calls: [call('Read', { file_path: 'a.txt' })] },
  { calls: [call('Edit', { file_path: 'a.txt', old_string: 'old', new_string: 'new' })] },
  { text: 'Changed it.' },
]

test('a task is approved, read back with its diff and receipt, undone and redone', async () => {
  const s = await scenario({ files: { 'a.txt': 'old\n' }, script: edit })
  const g = await startGateway(s)
  expect(await g.get('/api/sessions')).toEqual([])
  const events = await g.events()
  const created = await g.request('POST', '/api/sessions', { message: { text: 'Change the walrus' } })
  expect(created.status).toBe(201)
  const { id, message } = shapes.Created.parse(created.body)
  const at = `/api/sessions/${id}`

  const { approval } = await events.frame(({ type }) => type === 'approval')
  expect(await g.get('/api/approvals')).toEqual([approval])
  expect(approval).toMatchObject({ tool: 'Edit', cwd: s.repo, diffs: [{ lines: ['@@ -1,1 +1,1 @@', '-old', '+new'] }] })
  expect((await g.request('POST', `${at}/undo`)).body.error).toContain('A turn is running')
  await g.post(`/api/approvals/${approval.id}`, { verdict: 'allow' })
  const again = await g.request('POST', `/api/approvals/${approval.id}`, { verdict: 'deny' })
  expect(again.body.error).toBe('That approval was allowed already.')
  expect(await g.resultOf(message!)).toMatchObject({ text: 'Changed it.', receipt: { filesChanged: ['a.txt'] } })

  const transcript = shapes.Transcript.parse(await g.get(at))
  expect(transcript).toMatchObject({ title: 'Change the walrus', source: 'api', isWorking: false, waiting: [] })
  expect(transcript.blocks.map(({ type }) => type)).toEqual(['prompt', 'call', 'call', 'reply', 'receipt'])
  expect(transcript.blocks[2]).toMatchObject({ diffs: approval.diffs.map(({ lines }: any) => ({ lines })) })
  expect(await g.get('/api/sessions?q=walrus')).toMatchObject([{ id, snippets: ['Change the walrus'] }])
  expect(await g.get('/api/sessions?q=narwhal')).toEqual([])
  const usage = shapes.Usage.parse(await g.get('/api/usage?days=2'))
  expect(usage.byModel).toEqual([{ ...usage.total, model: 'anthropic/claude-sonnet-5-6', requests: 3 }])
  expect(usage.byDay[0]?.costUsd).toBeGreaterThan(0)

  const stale = await g.post(`${at}/undo`)
  s.write('a.txt', 'new\n\n\nmine\n')
  expect((await g.request('POST', `${at}/undo`, { confirm: stale.confirm })).status).toBe(409)
  s.write('a.txt', 'new\n')
  const preview = shapes.Reversal.parse(await g.post(`${at}/undo`))
  expect([preview.diffs[0]?.lines.slice(1), s.read('a.txt')]).toEqual([['-new', '+old'], 'new\n'])
  expect(await g.post(`${at}/undo`, { confirm: preview.confirm })).toMatchObject({ isApplied: true, problems: [] })
  expect(s.read('a.txt')).toBe('old\n')
  await g.post(`${at}/redo`, { confirm: (await g.post(`${at}/redo`)).confirm })
  expect(s.read('a.txt')).toBe('new\n')

  await until(() => events.frames.filter(({ list }) => list === 'sessions').length === 3)
  for (const frame of events.frames) shapes.Frame.parse(frame)
})

test('an undo that is confirmed twice goes back one turn, even if two look alike', async () => {
  const s = await scenario({ script: [{ text: 'ok' }, { text: 'ok' }] })
  const g = await startGateway(s)
  const { session } = await g.ask('same')
  await g.ask('same', { session })
  const path = `/api/sessions/${session}/undo`
  const { confirm } = await g.post(path)
  const answers = await Promise.all([1, 2].map(() => g.request('POST', path, { confirm })))
  expect(answers.map(({ status }) => status).sort()).toEqual([200, 409])
  expect((await g.request('POST', path, { confirm })).status).toBe(409)
})

test('a message with a key is run once, across a restart too', async () => {
  const s = await scenario({ script: [{ text: 'once' }] })
  const g = await startGateway(s)
  const message = { text: 'hello \ud800', key: 'k' }
  const [first, second] = await Promise.all([1, 2].map(() => g.post('/api/sessions', { message })))
  expect(second.message.id).toBe(first.message.id)
  await g.resultOf(first.message)
  await g.stop('SIGKILL')

  const next = await startGateway(s)
  const path = `/api/sessions/${first.id}/messages`
  expect(await next.request('POST', path, message)).toMatchObject({ status: 202, body: { result: { text: 'once' } } })
  expect((await next.request('POST', path, { ...message, text: 'other' })).status).toBe(409)
  expect(await next.get('/api/sessions')).toHaveLength(1)
})

test("a terminal's session is listed, undone and carried on in its own folder", async () => {
  const s = await scenario({
    files: { 'other/a.txt': 'old\n' },
    script: [
      ...edit,
      { text: 'gone soon', breaksPrefix: true },
      { calls: [call('Bash', { command: 'pwd' })], breaksPrefix: true },
      { text: 'there' },
    ],
  })
  await s.run(['-p', 'Change it', '--permission-mode', 'acceptEdits'], { cwd: 'other' })
  mkdirSync(s.path('gone'))
  await s.run(['-p', 'Elsewhere'], { cwd: 'gone' })
  rmSync(s.path('gone'), { recursive: true })
  const g = await startGateway(s)
  const [gone, other] = await g.get('/api/sessions')
  expect(other).toMatchObject({ title: 'Change it', cwd: s.path('other'), source: 'terminal', agent: null })

  const undo = `/api/sessions/${other.id}/undo`
  await g.post(undo, { only: 'files', confirm: (await g.post(undo, { only: 'files' })).confirm })
  expect(s.read('other/a.txt')).toBe('old\n')
  expect((await g.ask('Where?', { session: other.id })).text).toBe('there')
  expect(s.requests.at(-1)?.results[0]?.text.trim()).toBe(s.path('other'))
  const refused = await g.request('POST', `/api/sessions/${gone.id}/messages`, { text: 'hi' })
  expect(refused.body.error).toContain(`${s.path('gone')}, is gone`)
})

test('a message that waits for its turn shows as such, and an interrupt ends the turn', async () => {
  const s = await scenario({
    script: [
      { text: ['a', 'b'], stall: true },
      { text: 'steered', optional: true },
    ],
  })
  const g = await startGateway(s)
  const { id, message } = await g.post('/api/sessions', { message: { text: 'first' } })
  await until(() => s.requests.length === 1)
  await g.post(`/api/sessions/${id}/messages`, { text: 'second' })
  const shown = await g.get(`/api/sessions/${id}`)
  expect(shown).toMatchObject({ isWorking: true, blocks: [{ text: 'first' }], waiting: [{ text: 'second' }] })
  await g.post(`/api/sessions/${id}/interrupt`)
  expect((await g.resultOf(message)).outcome.reason).toBe('interrupted')
})

test('a message that comes during a shutdown is kept, and runs after the restart', async () => {
  const { promise, resolve } = Promise.withResolvers()
  const s = await scenario({
    script: [{ text: ['slow', 'ly'], pause: { after: 'first_delta', until: promise } }, { text: 'later' }],
  })
  const g = await startGateway(s)
  const { id } = await g.post('/api/sessions', { message: { text: 'first' } })
  await until(() => s.requests.length === 1)
  const stopped = g.stop()
  await until(async () => !(await g.get('/api/health')).isWell)
  const late = await g.post(`/api/sessions/${id}/messages`, { text: 'second' })
  resolve(undefined)
  await stopped
  expect(s.requests).toHaveLength(1)
  expect((await (await startGateway(s)).resultOf(late)).text).toBe('later')
})

test('what could not be run or delivered is shown, with its cause', async () => {
  const s = await scenario()
  const g = await startGateway(s, { config: { agents: { keyless: { model: 'openai/gpt-6.2-sol' } } } })
  expect(await g.get('/api/agents')).toContainEqual({ name: 'keyless', model: 'openai/gpt-6.2-sol' })
  const { session } = await g.ask('hello', { agent: 'keyless' })
  const { blocks } = await g.get(`/api/sessions/${session}`)
  expect(blocks).toEqual([{ type: 'note', text: expect.stringMatching(/^Not run: hello\n.*OPENAI_API_KEY/s) }])

  const sql = database(s)
  const values = ['a/b', '{"account":"lost","chat":"1"}', '{"text":"hi"}']
  sql('INSERT INTO outbox (key, address, body, due, posted) VALUES (?, ?, ?, 0, 0)', ...values)
  const dead = () => until(async () => (await g.get('/api/outbox')).find(({ state }: any) => state === 'dead'))
  expect(shapes.Letter.parse(await dead())).toMatchObject({ key: 'a/b', to: 'lost:1', text: 'hi' })
  expect((await g.get('/api/alerts'))[0].text).toContain('could not be delivered')
  await g.post('/api/outbox/a%2Fb/retry')
  expect(Date.parse((await dead()).posted)).toBeGreaterThan(0)

  const status = await s.run(['gateway', 'status'], { model: false })
  expect([status.code, status.stdout]).toEqual([1, expect.stringMatching(/outbox +unwell +0 waiting, 1 dead/)])
})
