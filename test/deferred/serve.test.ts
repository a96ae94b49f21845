import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { block, on, pre, withHooks } from '../hooks/helpers'
import { configure, sandboxTest } from '../sandbox/helpers'
import { alive, scenario, until } from '../support/scenario'
import { serving } from './serving'

const SKIP = '--dangerously-skip-permissions'
const failure = (text: string) => ({ isError: true, text: expect.stringContaining(text) })
const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='

test.each([false, true])('a client lists and calls tools with no key (newer protocol: %p)', async (isModern) => {
  const s = await scenario({ files: { '한글 a.txt': 'hello', 'dot.png': Buffer.from(PNG, 'base64') } })
  const { client, use, names } = await serving(s, [], { isModern })
  expect(client.getNegotiatedProtocolVersion()).toBe(isModern ? '2026-07-28' : '2025-11-25')
  expect(await names()).toEqual(
    expect.arrayContaining(['Bash', 'Edit', 'Glob', 'Grep', 'NotebookEdit', 'Read', 'Write']),
  )
  for (const name of ['ToolSearch', 'Agent', 'Workflow', 'SendMessage', 'TaskCreate', 'Monitor', 'EnterWorktree'])
    expect(await names()).not.toContain(name)
  expect(await use('Read', { file_path: '한글 a.txt' })).toEqual({ isError: false, text: '1\thello' })
  expect(await use('Read', { path: 1 })).toEqual(failure('file_path is required'))
  expect(await use('CallTool', { name: 'Read', input: {} })).toEqual(failure('no tool named "CallTool"'))
  const { content } = await client.callTool({ name: 'Read', arguments: { file_path: 'dot.png' } })
  expect(content).toContainEqual({ type: 'image', mimeType: 'image/png', data: PNG })
  expect([...s.requests, ...s.lookUps]).toEqual([])
})

test('rules decide, whatever would ask is denied, and an untrusted folder grants nothing', async () => {
  const s = await scenario({
    files: { '.env': 'SECRET', '.claude/settings.json': '{"permissions":{"allow":["Write"],"deny":["Read(.env)"]}}' },
  })
  const { use, names } = await serving(s, ['--allowedTools', 'Bash(touch *)', '--disallowedTools', 'Grep'])
  expect(await names()).not.toContain('Grep')
  expect(await use('Read', { file_path: '.env' })).toEqual(failure('the deny rule Read(.env)'))
  expect(await use('Write', { file_path: 'a', content: 'x' })).toEqual(failure('--allowedTools'))
  expect((await use('Bash', { command: 'touch b' })).isError).toBe(false)
  expect([existsSync(s.path('a')), existsSync(s.path('b'))]).toEqual([false, true])
})

test.each([
  ['plan', 'plan mode'],
  ['auto', 'There is no key'],
])('%s mode binds a client, and nothing is sent', async (mode, reason) => {
  const s = await scenario()
  const { use } = await serving(s, ['--permission-mode', mode])
  expect(await use('Bash', { command: 'node -e 1' })).toEqual(failure(reason))
  expect(s.requests).toEqual([])
})

test('an edit needs its read, is logged with a receipt, and can be undone', async () => {
  const s = await scenario({ files: { 'a.txt': 'one' } })
  const { client, use } = await serving(s, ['--permission-mode', 'acceptEdits'])
  expect(await use('Write', { file_path: 'a.txt', content: 'two' })).toMatchObject({ isError: true })
  await use('Read', { file_path: 'a.txt' })
  expect(await use('Write', { file_path: 'a.txt', content: 'two' })).toMatchObject({ isError: false })
  await client.close()
  expect(s.read('a.txt')).toBe('two')
  expect(s.logEntries().at(-1).receipt.filesChanged).toEqual(['a.txt'])
  expect(await s.run(['undo', '--yes'], { model: false })).toMatchObject({ code: 0 })
  expect(s.read('a.txt')).toBe('one')
})

test('a key is withheld from commands and masked in results', async () => {
  const key = 'fake-key-0123456789abcdefghij'
  const s = await scenario({ files: { a: key } })
  const { use } = await serving(s, [SKIP], { env: { ANTHROPIC_API_KEY: key } })
  const { text } = await use('Bash', { command: 'echo "[$ANTHROPIC_API_KEY]"; cat a' })
  expect(text).toStartWith('[]\n')
  expect(text).not.toContain(key)
})

test('cancelling ends that command alone, and leaving ends the jobs', async () => {
  const s = await scenario()
  const { client, use } = await serving(s, [SKIP])
  const pidIn = (file: string) => until(() => existsSync(s.path(file)) && Number(s.read(file)))
  const stop = new AbortController()
  const hanging = use('Bash', { command: 'echo $$ > one; sleep 100' }, stop.signal).catch(() => 'cancelled')
  const next = use('Bash', { command: 'echo $$ > two; sleep 100', run_in_background: true })
  const first = await pidIn('one')
  stop.abort()
  expect([await hanging, (await next).isError]).toEqual(['cancelled', false])
  await until(() => !alive(first))
  const job = await pidIn('two')
  expect(alive(job)).toBe(true)
  await client.close()
  await until(() => !alive(job))
})

test('the end of a job comes with a later result', async () => {
  const s = await scenario()
  const { use } = await serving(s, [SKIP])
  await use('Bash', { command: 'until [ -e go ]; do sleep 0.05; done; echo finished', run_in_background: true })
  s.write('go', '')
  let text = ''
  while (!text.includes('<notice')) ({ text } = await use('Bash', { command: 'sleep 0.1' }))
  expect(text).toMatch(/ended with exit code 0.*finished/s)
})

test('lines that are no messages are passed over, and the end of the input ends it with nothing stored', async () => {
  const s = await scenario()
  const run = await s.run(['mcp', 'serve'], { model: false, stdin: 'not json\n{"a":1}\n' })
  expect(run).toMatchObject({ code: 0, stdout: '' })
  expect(() => s.logPath()).toThrow()
})

sandboxTest("the sandbox confines a client's commands", async () => {
  const s = await scenario({ files: { 'run.sh': 'touch inside; touch ../home/outside' } })
  configure(s)
  await (await serving(s)).use('Bash', { command: 'bash run.sh' })
  expect([existsSync(s.path('inside')), existsSync(s.path('../home/outside'))]).toEqual([true, false])
})

test("a hook that defers denies the call, and the next call's result is its own", async () => {
  const s = await withHooks({ PreToolUse: [on(pre('defer'), 'Write')] }, [])
  const { use } = await serving(s, [SKIP])
  const [first, second] = [
    await use('Write', { file_path: 'a', content: 'x' }),
    await use('Bash', { command: 'echo 2' }),
  ]
  expect(second).toEqual({ isError: false, text: '2' })
  expect(first).toEqual(failure('a hook deferred it'))
  expect(existsSync(s.path('a'))).toBe(false)
})

test("hooks' words come with the result of the call that they are about", async () => {
  const s = await withHooks({ PostToolUse: [on(block('UNTIDY'), 'Write')] }, [])
  const { use } = await serving(s, [SKIP])
  expect((await use('Write', { file_path: 'a', content: 'x' })).text).toContain('UNTIDY')
  expect((await use('Bash', { command: 'echo 2' })).text).toBe('2')
})
