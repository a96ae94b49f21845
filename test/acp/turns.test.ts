import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { call, scenario, until } from '../support/scenario'
import { openEditor, pick } from './editor'
import { violations } from './schema'

const ASK = 'session/request_permission'
const BYPASS = ['--dangerously-skip-permissions']
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=='
const TOY = { name: 'toy', command: process.execPath, args: [join(import.meta.dir, '../mcp/toy-stdio.ts')], env: [] }

test('the schema check refuses a wrong update and a wrong reply', () => {
  const update = { sessionId: 's', update: { sessionUpdate: 'tool_call', toolCallId: 'c' } }
  const sent = [
    { jsonrpc: '2.0', method: 'session/update', params: update },
    { jsonrpc: '2.0', id: 1, result: { stopReason: 'tired' } },
  ]
  expect(violations(sent, [{ id: 1, method: 'session/prompt' }])).toHaveLength(2)
})

test('a turn streams thinking, text, a plan, a diff, usage and the receipt, all behind the reply to session/new', async () => {
  const todos = [{ content: 'Edit it', status: 'in_progress' }]
  const edit = call('Edit', { file_path: 'a.txt', old_string: 'old', new_string: 'new' })
  const s = await scenario({
    files: { 'a.txt': 'old\n', '.claude/settings.json': '{"permissions":{"allow":["Edit"]}}' },
    script: [{ thinking: 'Hm.', calls: [call('TodoWrite', { todos }), edit] }, { text: ['All ', 'done.'] }],
  })
  const e = await openEditor(s, { can: { session: { notices: {} } }, on: { [ASK]: () => pick('allow') } })
  expect(await e.prompt(await e.open(), 'go')).toBe('end_turn')

  expect(e.heard[1].result.sessionId).toBeString()
  expect(e.updates('notice')[0].title).toContain('This folder is not trusted')
  const diff = { type: 'diff', path: s.path('a.txt'), oldText: 'old\n', newText: 'new\n' }
  expect(e.paramsOf(ASK)[0].toolCall.content).toContainEqual(diff)
  expect(e.updates('tool_call_update').at(-1)).toMatchObject({ status: 'completed', content: [diff] })
  expect(e.text('agent_thought_chunk')).toBe('Hm.')
  expect(e.updates('agent_message_chunk')[0].content.text).toBe('All ')
  expect(e.text()).toMatch(/^All done\.\s+```\nChanged 1 file: a\.txt\nNo check ran\./)
  expect(e.updates('plan')[0].entries).toMatchObject(todos)
  expect(e.updates('usage_update').at(-1).cost.amount).toBeGreaterThan(0)
})

test("a command runs in Latigo's shell, shows in a terminal, and is asked about once after always", async () => {
  const bash = call('Bash', { command: 'touch made && echo hello' })
  const s = await scenario({ script: [{ calls: [bash] }, { calls: [bash] }, { text: 'ok' }] })
  const can = { terminal: true, _meta: { terminal_output: true } }
  const e = await openEditor(s, { can, on: { [ASK]: () => pick('local') } })
  await e.prompt(await e.open(), 'go')
  expect(e.paramsOf(ASK).map(({ toolCall }) => toolCall.title)).toEqual(['touch made && echo hello'])
  expect(s.read('.latigo/settings.local.json')).toContain('made')
  expect(e.paramsOf('terminal/create')).toEqual([])
  const [{ toolCallId: terminal_id, _meta }] = e.updates('tool_call')
  expect(_meta.terminal_info.terminal_id).toBe(terminal_id)
  const metas = e.updates('tool_call_update').map((each) => each._meta)
  expect(metas).toContainEqual({ terminal_output: { terminal_id, data: 'hello' } })
  expect(metas).toContainEqual({ terminal_exit: { terminal_id, exit_code: 0, signal: null } })
})

test('a rejection, an unknown option and a malformed answer all deny', async () => {
  const answers = [pick('reject'), pick('whatever'), { outcome: 'yes' }]
  const calls = answers.map((_, at) => call('Write', { file_path: `${at}`, content: 'x' }))
  const s = await scenario({ script: [{ calls }, { text: 'ok' }] })
  const e = await openEditor(s, { on: { [ASK]: () => answers.shift() } })
  await e.prompt(await e.open(), 'go')
  expect(s.requests[1].results.map(({ text }) => text.slice(0, 17))).toEqual(Array(3).fill('Permission denied'))
})

test('modes and models are set, and an approved plan changes the mode', async () => {
  const s = await scenario({ script: [{ calls: [call('ExitPlanMode', { plan: '1. Do it' })] }, { text: 'ok' }] })
  const e = await openEditor(s, { on: { [ASK]: () => pick('acceptEdits') } })
  const { sessionId, modes, configOptions } = await e.result('session/new', { cwd: s.repo, mcpServers: [] })
  expect(modes.availableModes.map(({ id }: any) => id)).not.toContain('bypassPermissions')
  const refused = await e.request('session/set_mode', { sessionId, modeId: 'bypassPermissions' })
  expect(refused.error.message).toContain('--allow-dangerously-skip-permissions')

  const { value } = configOptions[1].options.find(({ value }: any) => value.includes('opus'))
  const set = await e.result('session/set_config_option', { sessionId, configId: 'model', value })
  expect(set.configOptions[1].currentValue).toBe(value)
  await e.result('session/set_mode', { sessionId, modeId: 'plan' })
  await e.prompt(sessionId, 'go')
  expect(s.requests[0].body.model).toContain('opus')
  expect(e.paramsOf(ASK)[0].toolCall.content[0].content.text).toBe('1. Do it')
  expect(e.updates('current_mode_update').at(-1).currentModeId).toBe('acceptEdits')
  expect(e.updates('config_option_update').at(-1).configOptions[0].currentValue).toBe('acceptEdits')
})

test.each([
  ['options', {}, 'Blue'],
  ['a form', { elicitation: { form: {} } }, 'Red, Green'],
])("the model's question is put as %s", async (_, can, answer) => {
  const questions = [{ question: 'Colour?', options: [{ label: 'Red' }, { label: 'Blue' }] }]
  const s = await scenario({ script: [{ calls: [call('AskUserQuestion', { questions })] }, { text: 'ok' }] })
  const accept = { action: 'accept', content: { answer0: 'Red', other0: 'Green' } }
  const e = await openEditor(s, { can, on: { [ASK]: () => pick('1'), 'elicitation/create': () => accept } })
  await e.prompt(await e.open(), 'go')
  expect(s.requests[1].results[0].text).toEndWith(`Colour?\n${answer}`)
})

test('a background child asks by name, and the turn that it starts is part of the prompt', async () => {
  const agent = call('Agent', { description: 'write', prompt: '[kid] write', name: 'scribe', run_in_background: true })
  const s = await scenario({
    script: [{ calls: [agent] }, { text: 'Waiting.' }, { text: 'It reported.' }],
    threads: { '[kid]': [{ calls: [call('Write', { file_path: 'k', content: 'x' })] }, { text: 'written' }] },
  })
  const e = await openEditor(s)
  const prompt = e.prompt(await e.open(), 'go')
  const asked = await until(() => e.text().includes('Waiting.') && e.heard.find(({ method }) => method === ASK))
  expect(asked.params.toolCall.title).toBe('[scribe] Write k')
  e.send({ id: asked.id, result: pick('allow') })
  expect(await prompt).toBe('end_turn')
  expect(e.text()).toContain('It reported.')
  expect(s.read('k')).toBe('x')
})

test('slash commands are listed and run, but none changes rights', async () => {
  const s = await scenario()
  const e = await openEditor(s)
  const id = await e.open()
  await e.prompt(id, '/rename 한글 name')
  await e.prompt(id, '/permissions allow Bash')
  const names = e.updates('available_commands_update')[0].availableCommands.map(({ name }: any) => name)
  expect(names).toEqual(expect.arrayContaining(['compact', 'undo', 'model']))
  expect(e.updates('session_info_update')[0].title).toBe('한글 name')
  expect(e.text()).toContain('takes an argument only in the terminal')
})

test('images, links and embedded text reach the model, and an @ in embedded text names no file', async () => {
  const s = await scenario({ files: { '새 파일.txt': 'LINKED', 'b.txt': 'UNASKED' }, script: [{ text: 'ok' }] })
  const e = await openEditor(s)
  await e.prompt(await e.open(), [
    { type: 'text', text: 'Compare' },
    { type: 'resource_link', name: 'it', uri: pathToFileURL(s.path('새 파일.txt')).href },
    { type: 'resource', resource: { uri: 'file:///c.txt', text: 'EMBEDDED @b.txt' } },
    { type: 'image', mimeType: 'image/png', data: PIXEL },
  ])
  const [{ text, images }] = s.requests
  expect([text.includes('LINKED'), text.includes('EMBEDDED'), text.includes('UNASKED')]).toEqual([true, true, false])
  expect(images).toHaveLength(1)
})

test("the editor's MCP server is used, its question is relayed, and a broken one is named", async () => {
  const toy = { ...TOY, args: [...TOY.args, '{"tools":["ask"]}'] }
  const s = await scenario({ script: [{ calls: [call('mcp__toy__ask')] }, { text: 'ok' }] })
  const on = { 'elicitation/create': () => ({ action: 'decline' }) }
  const e = await openEditor(s, { args: BYPASS, can: { elicitation: { form: {} } }, on })
  const broken = ['http', 'sse'].map((type) => ({ type, name: `bad-${type}`, url: 'nowhere', headers: [] }))
  await e.prompt(await e.open({ mcpServers: [toy, ...broken] }), 'go')
  expect(e.paramsOf('elicitation/create')[0].message).toStartWith('The MCP server toy asks')
  expect(s.requests[1].results[0].text).toContain('decline')
  expect(e.text()).toMatch(/bad-http[\s\S]*bad-sse/)
})

test("an editor's server may have any name", async () => {
  const s = await scenario({ script: [{ calls: [call('mcp__My_toy_v2__echo', { word: 'hi' })] }, { text: 'ok' }] })
  const e = await openEditor(s, { args: BYPASS })
  await e.prompt(await e.open({ mcpServers: [{ ...TOY, name: 'My toy.v2' }] }), 'go')
  expect(s.requests[1].results[0].text).toContain('echo got {"word":"hi"}')
})

test('a cancel that follows its prompt at once is answered as cancelled', async () => {
  const s = await scenario()
  const e = await openEditor(s, {
    args: [
      '--settings',
      JSON.stringify({ hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'sleep 300' }] }] } }),
    ],
  })
  const sessionId = await e.open()
  const prompt = e.prompt(sessionId, 'go')
  e.send({ method: 'session/cancel', params: { sessionId } })
  expect(await prompt).toBe('cancelled')
})

test('cancelling ends a reply or a question, and the session goes on', async () => {
  const write = call('Write', { file_path: 'a', content: 'x' })
  const s = await scenario({ script: [{ text: ['Slow', 'ly'], stall: true }, { calls: [write] }, { text: 'Back.' }] })
  const e = await openEditor(s)
  const sessionId = await e.open()
  for (const hasBegun of [() => e.text().includes('Slow'), () => e.paramsOf(ASK).length > 0]) {
    const prompt = e.prompt(sessionId, 'go')
    await until(hasBegun)
    e.send({ method: 'session/cancel', params: { sessionId } })
    expect(await prompt).toBe('cancelled')
  }
  expect(e.updates('tool_call_update').at(-1).status).toBe('failed')
  expect(await e.prompt(sessionId, 'again')).toBe('end_turn')
  expect(existsSync(s.path('a'))).toBe(false)
})

test('a child outlives a cancelled prompt, holds up no later one, and its turn comes between prompts', async () => {
  const held = Promise.withResolvers<void>()
  const agent = call('Agent', { description: 'wait', prompt: '[kid] wait', run_in_background: true })
  const s = await scenario({
    script: [{ calls: [agent] }, { text: 'Waiting.' }, { text: 'Meanwhile.' }, { text: 'It reported.' }],
    threads: { '[kid]': [() => held.promise.then(() => ({ text: 'waited' }))] },
  })
  const e = await openEditor(s)
  const sessionId = await e.open()
  const prompt = e.prompt(sessionId, 'go')
  await until(() => e.text().includes('Waiting.') && s.logEntries().some(({ kind }) => kind === 'turn_end'))
  e.send({ method: 'session/cancel', params: { sessionId } })
  expect(await prompt).toBe('cancelled')
  expect(await e.prompt(sessionId, 'and now')).toBe('end_turn')
  held.resolve()
  await until(() => e.text().includes('It reported.'))
})

test("a long command's output is shown while it runs", async () => {
  const command = 'echo early; until [ -e go ]; do sleep 0.05; done; echo late'
  const s = await scenario({ script: [{ calls: [call('Bash', { command })] }, { text: 'ok' }] })
  const e = await openEditor(s, { args: BYPASS, can: { _meta: { terminal_output: true } } })
  const printed = () => e.updates('tool_call_update').flatMap(({ _meta }) => _meta?.terminal_output?.data ?? [])
  const prompt = e.prompt(await e.open(), 'go')
  await until(() => printed().length > 0)
  s.write('go', '')
  await prompt
  expect(printed().join('')).toBe('early\nlate')
})
