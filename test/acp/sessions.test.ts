import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { alive, call, scenario, until } from '../support/scenario'
import { openEditor } from './editor'

const WRITE = call('Write', { file_path: 'a', content: 'x' })

test('sessions in two folders are listed, loaded with a replay, resumed without one, and deleted', async () => {
  const s = await scenario({
    files: { 'a.txt': 'hello', 'other/x': '' },
    script: [{ calls: [call('Read', { file_path: 'a.txt' })] }, { text: 'One.' }],
    threads: { '[two]': [{ text: 'Two.' }] },
  })
  const first = await openEditor(s)
  const [one, two] = [await first.open(), await first.open({ cwd: s.path('other') })]
  await Promise.all([first.prompt(one, 'first'), first.prompt(two, '[two]')])
  expect([first.text(undefined, one), first.text(undefined, two)]).toEqual(['One.', 'Two.'])

  const e = await openEditor(s)
  const at = { sessionId: one, cwd: s.repo, mcpServers: [] }
  expect((await e.request('session/delete', at)).error.message).toContain('open in another')
  for (const sessionId of [one, two]) await first.result('session/close', { sessionId })
  expect((await e.result('session/list', {})).sessions).toHaveLength(2)
  expect((await e.result('session/list', { cwd: s.repo })).sessions).toMatchObject([{ sessionId: one, title: 'first' }])

  await e.result('session/resume', { ...at, sessionId: two, cwd: s.path('other') })
  const loaded = await e.request('session/load', at)
  const replay = e.heard.slice(0, e.heard.indexOf(loaded)).filter(({ params }) => params?.sessionId === one)
  expect(replay.map(({ params }) => params.update.sessionUpdate)).toEqual([
    'user_message_chunk',
    'tool_call',
    'tool_call_update',
    'tool_call_update',
    'agent_message_chunk',
  ])
  expect(e.text()).toBe('One.')
  s.script([{ text: 'More.' }])
  await e.prompt(one, 'next')
  expect(s.requests.at(-1)!.text).toContain('hello')

  await e.result('session/delete', at)
  expect((await e.request('session/load', at)).error.code).toBe(-32002)
})

test('without a key a session needs authentication, which a stored key gives', async () => {
  const s = await scenario()
  const env = { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined }
  const e = await openEditor(s, { env, can: { auth: { terminal: true } } })
  expect(e.introduction.authMethods.map(({ id }: any) => id)).toEqual(['login', 'key'])
  expect((await e.request('session/new', { cwd: s.repo, mcpServers: [] })).error.code).toBe(-32000)
  expect((await e.request('authenticate', { methodId: 'key' })).error.code).toBe(-32000)
  expect((await s.run(['acp', '--login'], { model: false })).stderr).toContain('latigo auth login')
  await s.run(['auth', 'login', 'anthropic'], { model: false, env, stdin: 'a-stored-key-for-the-test\n' })
  await e.result('authenticate', { methodId: 'key' })
  expect(await e.open()).toBeString()
})

test('bad lines and requests get protocol errors, and the connection goes on', async () => {
  const s = await scenario({ script: [{ status: 400, message: 'No such thing' }] })
  const e = await openEditor(s)
  for (const line of ['{nope', '[]', '{"jsonrpc":"2.0"}', `"${'x'.repeat(32_000_000)}"`, '\r']) e.agent.write(line)
  const codeOf = async (method: string, params: object) => (await e.request(method, params)).error.code
  expect(await codeOf('no/such', {})).toBe(-32601)
  expect(e.heard.filter(({ id }) => id === null).map(({ error }) => error.code)).toEqual([
    -32700, -32600, -32600, -32600,
  ])
  expect(await codeOf('session/new', {})).toBe(-32602)
  expect(await codeOf('session/new', { cwd: 'relative', mcpServers: [] })).toBe(-32602)
  expect(await codeOf('session/prompt', { sessionId: 'none', prompt: [] })).toBe(-32002)
  const sessionId = await e.open()
  expect(await codeOf('session/prompt', { sessionId, prompt: [] })).toBe(-32602)
  const failed = await e.request('session/prompt', { sessionId, prompt: [{ type: 'text', text: 'go' }] })
  expect(failed.error.message).toContain('No such thing')

  e.agent.write({ id: 'unversioned', method: 'session/list' })
  expect((await until(() => e.heard.find(({ id }) => id === 'unversioned'))).error.code).toBe(-32600)
  // None of these may reach standard output as a log line, or hold up the exit.
  e.send({ id: 'stray', result: {} })
  e.send({ method: 'no/such' })
  e.send({ method: 'session/cancel', params: 7 })
  e.send({ id: null, method: 'no/such' })
  e.agent.end()
  const { code, stdout } = await e.agent.done
  expect([code, stdout.split('\n').filter((line) => line && !line.startsWith('{"jsonrpc":"2.0"'))]).toEqual([0, []])
})

test.each(['closes its end', 'sends SIGTERM', 'dies'])(
  'an editor that %s has denied, and leaves no process',
  async (how) => {
    const job = call('Bash', { command: 'echo $$ > pid; exec sleep 300', run_in_background: true })
    const s = await scenario({ script: [{ calls: [job] }, { calls: [call('Read', { file_path: '../home' })] }] })
    const e = await openEditor(s, {
      args: ['--dangerously-skip-permissions', '--settings', '{"permissions":{"ask":["Read"]}}'],
    })
    e.send({
      id: 'p',
      method: 'session/prompt',
      params: { sessionId: await e.open(), prompt: [{ type: 'text', text: 'go' }] },
    })
    await until(() => e.paramsOf('session/request_permission').length > 0)
    const pid = await until(() => existsSync(s.path('pid')) && Number(s.read('pid')))
    if (how === 'dies') for (const stream of [e.agent.child.stdout, e.agent.child.stderr]) stream!.destroy()
    if (how === 'sends SIGTERM') e.agent.kill()
    else e.agent.end()
    const { code } = await e.agent.done
    if (how !== 'dies') expect(code).toBe(how === 'sends SIGTERM' ? 143 : 0)
    await until(() => !alive(pid))
    expect(s.logEntries().findLast(({ kind }) => kind === 'tool_start').decision.verdict).toBe('deny')
  },
)

test('a question that is never answered is denied', async () => {
  const s = await scenario({ script: [{ calls: [WRITE] }] })
  const e = await openEditor(s, { args: ['--answer-timeout', '0.05'] })
  expect(await e.prompt(await e.open(), 'go')).toBe('cancelled')
  expect(JSON.stringify(e.updates('tool_call_update'))).toContain('did not answer in time')
  expect(existsSync(s.path('a'))).toBe(false)
})

test('a slow reader holds nothing up, and loses nothing', async () => {
  const text = Array.from({ length: 2000 }, (_, at) => `${at} `)
  const s = await scenario({ script: [{ text, calls: [WRITE] }, { text: 'End.' }] })
  const e = await openEditor(s, { args: ['--permission-mode', 'acceptEdits'] })
  const id = await e.open()
  e.agent.child.stdout!.pause()
  const prompt = e.prompt(id, 'go')
  await until(() => s.requests.length === 2)
  e.agent.child.stdout!.resume()
  await prompt
  expect(e.text()).toStartWith(`${text.join('')}End.`)
})

test('a request that is cut off or too long is refused under its own id', async () => {
  const e = await openEditor(await scenario())
  const head = (id: number) => `{"jsonrpc":"2.0","id":${id},"method":"session/prompt","params":{"x":"`
  for (const line of [head(901), `${head(902)}${'x'.repeat(32_000_000)}"}}`]) e.agent.write(line)
  await until(() => e.heard.find(({ id }) => id === 902))
  expect(e.heard.filter(({ id }) => id > 900).map(({ error }) => error.code)).toEqual([-32700, -32600])
})

test("the values of an editor's server are not expanded again", async () => {
  const s = await scenario()
  const e = await openEditor(s)
  const env = [{ name: 'GIVEN', value: 'a${HOME}b' }]
  const mcpServers = [{ name: 'own', command: '/bin/sh', args: ['-c', 'printenv GIVEN > part; mv part seen'], env }]
  await e.result('session/new', { cwd: s.repo, mcpServers })
  await until(() => existsSync(s.path('seen')))
  expect(s.read('seen')).toBe('a${HOME}b\n')
})
