import { expect, test } from 'bun:test'
import { ALLOW, bash, DONE, made, oneByOne, host as plainHost, told, userFrame } from '../approvals/host'
import { alive, type Scenario, scenario, until } from '../support/scenario'
import { host, STREAMS } from './host'

const user = (content: unknown) => JSON.stringify({ type: 'user', message: { role: 'user', content } })

test.each([
  ['is not JSON', () => 'not json', 'Line 1 of the stream-json input is not a JSON object', ''],
  ['is cut short', () => '{"type":"control_request","request_id":"r1","req', 'not a JSON object', 'r1'],
  ['has another type', () => '{"type":"assistant"}', '"assistant", which Latigo does not take', ''],
  ['is oversized', () => `{"request_id":"r2","x":"${'x'.repeat(64_000_000)}"}`, 'is over 64', 'r2'],
])('a line that %s gets a protocol error, and the session goes on', async (_, line, cause, request_id) => {
  const s = await scenario({ script: [DONE] })
  const run = await s.run(STREAMS, { stdin: `${line()}\n${user('go')}\n` })
  expect(run.frames[0].response).toEqual({ subtype: 'error', request_id, error: expect.stringContaining(cause) })
  expect(run.frames.at(-1).result).toBe('done')
  expect(run.code).toBe(1)
})

test.each([
  ['no content', '{"type":"user"}', 'no message.content'],
  ['an unknown block', user([{ type: 'audio' }]), 'neither text nor'],
  ['its end cut off', user('go').slice(0, -3), 'not a JSON object'],
  ['blank text', user(' '), 'empty'],
  ['an image that is none', user([{ type: 'image', source: { data: 'AAAA' } }]), 'image in the prompt cannot be used'],
])('a prompt with %s gets an error as its result', async (_, stdin, cause) => {
  const run = await (await scenario()).run(STREAMS, { stdin })
  const frames = run.frames.filter(({ type }) => type !== 'control_response')
  expect(frames).toMatchObject([{ type: 'result', is_error: true, errors: [expect.stringContaining(cause)] }])
  expect(run.code).toBe(1)
})

test('an unknown or refused request gets an error, and is no fault of the run', async () => {
  const h = host(await scenario())
  expect((await h.request('constructor')).error).toBe('Latigo does not support the control request "constructor".')
  expect((await h.request('reload_plugins')).error).toContain('Resume it in a new process')
  expect((await h.finish()).code).toBe(0)
})

test('silence is a no, and so is an answer that cannot be read', async () => {
  const s = await scenario({ script: [...oneByOne(bash('touch a')), ...oneByOne(bash('touch b'))] })
  const silent = host(s, { env: { LATIGO_HOST_TIMEOUT_MS: '50' } })
  const { session_id } = await silent.turn()
  expect(silent.frames.map(({ type }) => type)).toContain('control_cancel_request')
  await silent.finish()
  const garbled = host(s, { args: ['--resume', session_id] })
  garbled.say('go')
  const { request_id } = await garbled.frame(({ type }) => type === 'control_request')
  garbled.write(`{"type":"control_response","response":{"request_id":"${request_id}","response":{"behavior":"allow"`)
  await garbled.result()
  expect(told(s)).toEqual([
    expect.stringContaining('did not answer within'),
    expect.stringContaining('could not be read'),
  ])
  expect(made(s, 'a', 'b')).toEqual([])
})

const QUIET = 'echo $$ > tmp; mv tmp pid; exec sleep 600'

async function die(s: Scenario, latigo: Pick<ReturnType<typeof host>, 'child' | 'done'>) {
  await until(() => made(s, 'pid')[0])
  latigo.child.stdout!.destroy()
  latigo.child.stdin!.destroy()
  expect((await latigo.done).code).toBe(141)
  await until(() => !alive(Number(s.read('pid'))))
}

test.each([
  ['has sent initialize', (s: Scenario) => host(s, { args: ['--allowedTools=Bash'] })],
  ['has not', (s: Scenario) => plainHost(s, ['--allowedTools=Bash'])],
])('a host that %s, and dies during a quiet command, leaves no process', async (_, start) => {
  const s = await scenario({ script: [{ calls: [bash(QUIET)] }] })
  const h = start(s)
  h.say('go')
  await die(s, h)
})

test('a host that dies while the session is starting leaves no process', async () => {
  const s = await scenario()
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: QUIET }] }] }
  const h = host(s, { initialize: { settings: { hooks } } })
  await h.initialized
  await die(s, h)
})

test('a yes whose rewritten input is no object is a no', async () => {
  const s = await scenario({ script: oneByOne(bash('touch a')) })
  await host(s, { answers: { can_use_tool: () => ({ ...ALLOW, updatedInput: '{"command":"true"}' }) } }).turn()
  expect(told(s)[0]).toContain('updatedInput is not an object')
  expect(made(s, 'a')).toEqual([])
})

test('a host that reads nothing for a while is still heard, and loses no frame', async () => {
  const long = 'x'.repeat(300_000)
  const s = await scenario({ script: [{ text: long }, DONE] })
  const h = host(s)
  h.child.stdout!.pause()
  h.write(userFrame('one'))
  await until(() => s.requests[0])
  h.say('two', { priority: 'later' })
  await until(() => s.requests[1])
  h.child.stdout!.resume()
  const { frames } = await h.finish()
  expect(frames.flatMap(({ result }) => result ?? [])).toEqual([long, 'done'])
})
