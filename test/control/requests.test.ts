import { expect, test } from 'bun:test'
import { ALLOW, bash, DENY, DONE, made, oneByOne, write } from '../approvals/host'
import { call, scenario, until } from '../support/scenario'
import { host } from './host'

const YES = { can_use_tool: () => ALLOW }
const STALLED = { text: 'thinking', stall: true as const }

test('files go back to before a message, by the id that its echo gave, also after a resume', async () => {
  const s = await scenario({
    files: { 'old.txt': 'old\n' },
    script: [...oneByOne(write('first')), ...oneByOne(bash('echo new > old.txt; echo x > second'))],
  })
  const h = host(s, { args: ['--replay-user-messages'], answers: YES })
  await h.turn('one', { uuid: 'mine' })
  const { session_id } = await h.turn('two')
  const echoes = h.frames.filter(({ isReplay }) => isReplay)
  expect(echoes).toMatchObject([{ uuid: 'mine', session_id }, { message: { content: 'two' } }])
  expect(await h.request('rewind_files', { user_message_id: echoes[1].uuid, dry_run: true })).toEqual({
    canRewind: true,
    filesChanged: [s.path('old.txt'), s.path('second')],
    insertions: 1,
    deletions: 2,
  })
  expect(s.read('old.txt')).toBe('new\n')
  await h.request('rewind_files', { user_message_id: echoes[1].uuid })
  expect([s.read('old.txt'), made(s, 'first', 'second')]).toEqual(['old\n', ['first']])
  await h.finish()

  const again = host(s, { args: ['--resume', session_id] })
  expect(await again.request('rewind_files', { user_message_id: 'x', dry_run: true })).toMatchObject({
    canRewind: false,
  })
  expect((await again.request('rewind_files', { user_message_id: 'x' })).error).toContain('no user message')
  await again.request('rewind_files', { user_message_id: 'mine' })
  expect(made(s, 'first')).toEqual([])
})

test('the model and the thinking change for a prompt that follows at once', async () => {
  const s = await scenario({ script: [DONE, { ...DONE, breaksPrefix: true }] })
  const h = host(s)
  const switched = h.request('set_model', { model: 'haiku' })
  void h.request('set_max_thinking_tokens', { max_thinking_tokens: 0 })
  await h.turn()
  expect(s.requests[0].body.model).toBe((await switched).model)
  expect(s.requests[0].body.model).toContain('haiku')
  expect(s.requests[0].body.thinking).toBeUndefined()
  expect(await h.request('set_model')).toEqual({ model: 'claude-sonnet-5-6' })
  await h.request('set_max_thinking_tokens', { max_thinking_tokens: null })
  await h.turn()
  expect(s.requests[1].body.thinking).toBeDefined()
  expect((await h.request('set_model', { model: 7 })).error).toContain('"model" must be of the type string')
})

test('context usage adds up, before the first turn and after it', async () => {
  const s = await scenario({ script: [{ ...DONE, usage: { input: 9000, output: 10 } }] })
  const h = host(s)
  expect((await h.request('get_context_usage')).totalTokens).toBeGreaterThan(500)
  await h.turn()
  const { totalTokens, maxTokens, categories } = await h.request('get_context_usage')
  expect(totalTokens).toBe(9010)
  expect(Math.abs(categories.reduce((sum: number, { tokens }: any) => sum + tokens, -maxTokens))).toBeLessThan(4)
})

test('a session is renamed, and a job is moved to the background and stopped', async () => {
  const s = await scenario({ script: oneByOne(bash('touch begun; sleep 600')) })
  const h = host(s, { answers: YES })
  h.say('go')
  await until(() => made(s, 'begun')[0])
  expect(await h.request('background_tasks')).toEqual({ backgrounded: true })
  const { task_id } = await h.frame(({ subtype }) => subtype === 'task_started')
  await h.result()
  expect(await h.request('stop_task', { task_id })).toBeUndefined()
  expect((await h.request('stop_task', { task_id: 'none' })).error).toContain('Running now: none')
  await h.request('rename_session', { title: '새 이름' })
  expect((await s.run(['sessions', 'list'], { model: false })).stdout).toContain('새 이름')
})

test('flag settings replace the earlier ones, and a key that cannot change applies nothing', async () => {
  const s = await scenario({ script: ['a', 'b', 'c'].flatMap((name) => oneByOne(bash(`touch ${name}`))) })
  const h = host(s, { answers: { can_use_tool: () => DENY } })
  const permissions = { allow: ['Bash(touch *)'] }
  expect((await h.request('apply_flag_settings', { settings: { permissions, env: {} } })).error).toContain('env can be')
  await h.turn()
  await h.request('apply_flag_settings', { settings: { permissions, effortLevel: 'low' } })
  await h.turn()
  await h.request('apply_flag_settings', { settings: { permissions: null } })
  await h.turn()
  expect(made(s, 'a', 'b', 'c')).toEqual(['b'])
  expect(s.requests[2].body.output_config.effort).toBe('low')
})

const rules = (type: string, destination: string, ...contents: string[]) => ({
  type,
  destination,
  behavior: 'allow',
  rules: contents.map((ruleContent) => ({ toolName: 'Bash', ruleContent })),
})

test.each([
  ['session', [rules('addRules', 'session', 'touch *'), rules('removeRules', 'session', 'touch *')], []],
  ['a file', [rules('addRules', 'userSettings', 'touch *'), rules('removeRules', 'userSettings', 'touch *')], []],
  [
    'a replaced list',
    [rules('addRules', 'localSettings', 'touch *'), rules('replaceRules', 'localSettings', 'mkdir *')],
    [],
  ],
  [
    'a flag',
    [rules('addRules', 'session'), rules('removeRules', 'cliArg', 'touch *')],
    ['--allowedTools=Bash(touch *)'],
  ],
])('an allow rule is taken back from %s', async (_, updates, args) => {
  const s = await scenario({ script: oneByOne(write('w1'), bash('touch a'), write('w2'), bash('touch b')) })
  const left = [...updates]
  const can_use_tool = ({ tool_name }: any) =>
    tool_name === 'Write' ? { ...ALLOW, updatedPermissions: [left.shift()] } : DENY
  await host(s, { args, answers: { can_use_tool } }).turn()
  expect(made(s, 'a', 'b')).toEqual(['a'])
})

test('a folder is taken back', async () => {
  const read = (name: string) => call('Read', { file_path: `../outside/${name}` })
  const s = await scenario({
    files: { '../outside/a': 'a', '../outside/b': 'b' },
    script: oneByOne(read('a'), write('w'), read('b')),
  })
  const updatedPermissions = [{ type: 'removeDirectories', destination: 'cliArg', directories: [s.path('../outside')] }]
  const h = host(s, {
    args: ['--add-dir=../outside'],
    answers: { can_use_tool: () => ({ ...ALLOW, updatedPermissions }) },
  })
  await h.turn()
  expect(h.asked('can_use_tool').map(({ tool_name }) => tool_name)).toEqual(['Write', 'Read'])
})

test('what is queued outlives an interrupt, unless it is cancelled', async () => {
  const s = await scenario({ script: [STALLED, STALLED, DONE] })
  const h = host(s)
  h.say('first')
  await until(() => s.requests[0])
  h.say('kept', { uuid: 'kept' })
  h.say('withdrawn', { uuid: 'withdrawn' })
  expect(await h.request('cancel_async_message', { message_uuid: 'withdrawn' })).toEqual({ cancelled: true })
  expect(await h.request('interrupt')).toEqual({ still_queued: ['kept'] })
  await until(() => s.requests[1])
  h.say('dropped', { uuid: 'dropped' })
  expect(await h.request('interrupt', { cancel_queued: true })).toEqual({ still_queued: [], cancelled: ['dropped'] })
  h.say('last')
  expect((await h.finish()).code).toBe(0)
  expect(s.requests[2].text.match(/\b(kept|withdrawn|dropped|last)\b/g)).toEqual(['kept', 'last'])
})

test('"now" stops the turn, "later" gets a turn of its own, and the state ends as idle', async () => {
  const s = await scenario({
    script: [STALLED, { calls: [write('a')] }, { text: 'urgent done' }, { text: 'later done' }],
  })
  const h = host(s, { env: { CLAUDE_CODE_SDK_READS_SESSION_STATE: '1' }, answers: YES })
  h.say('first')
  await until(() => s.requests[0])
  h.say('someday', { priority: 'later' })
  h.say('urgent', { priority: 'now' })
  await h.frame(({ state }) => state === 'idle')
  expect(
    h.frames.flatMap(({ state, type, result }) => state ?? (type === 'result' ? (result ?? 'stopped') : [])),
  ).toEqual(['running', 'stopped', 'requires_action', 'running', 'urgent done', 'later done', 'idle'])
  expect(s.requests.map(({ text }) => text.includes('someday'))).toEqual([false, false, false, true])
})
