// The flags that mostly the Agent SDKs pass, and those that take something away.
import { describe, expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { call, scenario } from '../support/scenario'
import { type Scenario, STREAM_OUTPUT } from './helpers'

const touching = (file: string) => ({ SessionStart: [{ hooks: [{ type: 'command', command: `touch ${file}` }] }] })
const errorsOf = (s: Scenario) => s.requests[1]?.results.map(({ isError }) => isError)

test("an SDK's command line runs: no -p, and empty values", async () => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  const args = [...STREAM_OUTPUT, '--verbose', '--input-format', 'stream-json', '--system-prompt', '', '--tools=']
  const stdin = `${JSON.stringify({ type: 'user', message: { role: 'user', content: 'go' } })}\n`
  const run = await s.run([...args, '--setting-sources=', '--session-mirror', '--task-budget=9000'], { stdin })
  expect(run.frames.at(-1)).toMatchObject({ type: 'result', result: 'ok' })
  expect(s.requests[0]).toMatchObject({ system: '', toolNames: [] })
})

test.each<[string, string, object | undefined]>([
  ['sonnet', '--thinking=disabled', undefined],
  ['sonnet', '--max-thinking-tokens=0', undefined],
  ['sonnet', '--thinking-display=omitted', { type: 'adaptive', display: 'omitted' }],
  ['claude-haiku-4-5', '--max-thinking-tokens=2000', { type: 'enabled', budget_tokens: 2000 }],
  ['claude-haiku-4-5', '--thinking=enabled', { type: 'enabled', budget_tokens: 16_000 }],
  ['claude-haiku-4-5', '--thinking=adaptive', undefined],
])('on %s, %s wins over the settings', async (model, flag, thinking) => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  await s.run(['-p', 'go', flag, '--settings', '{"env":{"MAX_THINKING_TOKENS":5000}}'], { model })
  expect(s.requests.map(({ body }) => body.thinking)).toEqual([thinking])
})

test('--betas joins those of a custom header', async () => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  await s.run(['-p', 'go', '--betas', 'b,c', 'd'], { env: { ANTHROPIC_CUSTOM_HEADERS: 'Anthropic-Beta: a' } })
  expect(s.requests[0]?.headers['anthropic-beta']).toBe('a,b,c,d')
})

describe('--resume-session-at', () => {
  async function twoTurns() {
    const reading = { text: 'Looking', calls: [call('Read', { file_path: 'a.txt' })] }
    const s = await scenario({
      files: { 'a.txt': 'CONTENT' },
      script: [reading, { text: 'FIRST' }, { text: 'SECOND' }],
    })
    const { frames } = await s.run(['-p', 'one', ...STREAM_OUTPUT])
    await s.run(['-p', 'DROPPED', '-c'])
    const uuids = frames.filter(({ message }) => message).map(({ uuid }) => uuid)
    expect(new Set(uuids).size).toBe(4)
    return { s, uuids, resume: ['--resume', frames[0].session_id] }
  }
  const marks = (s: Scenario) => s.requests.at(-1)?.text.match(/CONTENT|FIRST|DROPPED|SECOND|THIRD|interrupted/g)

  test('drops the later turns, and in a fork leaves the original whole', async () => {
    const { s, uuids, resume } = await twoTurns()
    s.script([
      { text: 'ok', breaksPrefix: true },
      { text: 'ok', breaksPrefix: true },
    ])
    await s.run(['-p', 'THIRD', ...resume, '--fork-session', `--resume-session-at=${uuids[3]}`])
    expect(marks(s)).toEqual(['CONTENT', 'FIRST', 'THIRD'])
    await s.run(['-p', 'THIRD', ...resume])
    expect(marks(s)).toEqual(['CONTENT', 'FIRST', 'DROPPED', 'SECOND', 'THIRD'])
  })

  test.each([0, 2])("frame %d keeps its reply's calls and their results", async (index) => {
    const { s, uuids, resume } = await twoTurns()
    s.script([{ text: 'ok', breaksPrefix: true }])
    await s.run(['-p', 'THIRD', ...resume, `--resume-session-at=${uuids[index]}`])
    expect(marks(s)).toEqual(['CONTENT', 'THIRD'])
  })

  test('an unknown frame changes nothing', async () => {
    const { s, resume } = await twoTurns()
    const before = s.logEntries()
    const run = await s.run(['-p', 'go', ...resume, `--resume-session-at=${crypto.randomUUID()}`])
    expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('has no message') })
    expect(s.logEntries()).toEqual(before)
  })
})

describe('--managed-settings', () => {
  test('restricts, and grants nothing', async () => {
    const calls = [call('Read', { file_path: 'a.txt' }), call('Bash', { command: 'touch made' })]
    const s = await scenario({ files: { 'a.txt': 'a' }, script: [{ calls }, { text: 'ok' }] })
    const policy = { permissions: { deny: ['Read(a.txt)'], allow: ['Bash'] }, allowManagedPermissionRulesOnly: true }
    const run = await s.run(['-p', 'go', '--allowedTools=Bash,Read', '--managed-settings', JSON.stringify(policy)])
    expect(errorsOf(s)).toEqual([true, true])
    expect(run.stderr).toContain('skipped its permissions.allow')
  })

  test("neither stops the administrator's hooks nor widens their lists", async () => {
    const s = await scenario({ script: [{ text: 'ok' }] })
    s.write(
      '../managed/latigo/managed-settings.json',
      JSON.stringify({ hooks: touching('admin'), availableModels: ['sonnet'] }),
    )
    s.write(`${s.home}/.latigo/settings.json`, JSON.stringify({ hooks: touching('user') }))
    const args = ['-p', 'go', '--managed-settings', '{"disableAllHooks":true,"availableModels":["opus"]}']
    await s.run(args, { model: 'sonnet' })
    expect(['admin', 'user'].filter((name) => existsSync(s.path(name)))).toEqual(['admin'])
    expect(await s.run(args, { model: 'opus' })).toMatchObject({ code: 1, stderr: expect.stringContaining('is not') })
  })
})

test('--restricted runs nothing, reads no settings file and stays in the folder, whatever is allowed', async () => {
  const calls = [
    call('Bash', { command: 'touch made' }),
    ...['../outside.txt', 'a.txt'].map((file_path) => call('Read', { file_path })),
  ]
  const s = await scenario({
    files: { 'a.txt': 'a', '../outside.txt': 'b' },
    script: [{ calls }, { text: 'ok' }, { text: 'ok', breaksPrefix: true }],
  })
  s.write(`${s.home}/.latigo/settings.json`, JSON.stringify({ hooks: touching('hooked') }))
  const { frames } = await s.run(['-p', 'go', '--restricted', '--allowedTools=Bash,Read', ...STREAM_OUTPUT])
  const { tools } = frames.find(({ subtype }) => subtype === 'init')
  expect(['Bash', 'Monitor', 'Workflow', 'WebFetch', 'Edit'].filter((name) => tools.includes(name))).toEqual(['Edit'])
  expect(errorsOf(s)).toEqual([true, true, false])
  expect(['hooked', 'made'].filter((name) => existsSync(s.path(name)))).toEqual([])
  await s.run(['-p', 'go', '--restricted', '--tools=Bash'])
  expect(s.requests[2]?.toolNames).toEqual(['Bash'])
})

test('--safe-mode loads no customisation, and keeps the tools and the rules', async () => {
  const files = {
    'a.txt': 'a',
    'CLAUDE.md': 'MARK_RULES',
    '.claude/skills/one/SKILL.md': '---\ndescription: MARK_SKILL\n---\nDo it.',
    '.claude/agents/two.md': '---\nname: two\ndescription: MARK_AGENT\n---\nDo it.',
    '.claude/settings.json': JSON.stringify({ hooks: touching('hooked'), permissions: { deny: ['Read(a.txt)'] } }),
  }
  const script = [{ calls: [call('Read', { file_path: 'a.txt' })] }, { text: 'ok' }, { text: 'ok', breaksPrefix: true }]
  const s = await scenario({ files, script })
  const loaded = () => [
    ...(JSON.stringify(s.requests.at(-1)?.body).match(/MARK_\w+/g) ?? []),
    existsSync(s.path('hooked')),
  ]
  const { frames } = await s.run(['-p', 'go', '--trust', '--safe-mode', ...STREAM_OUTPUT])
  expect(loaded()).toEqual([false])
  expect(frames.find(({ subtype }) => subtype === 'init').tools).toEqual(expect.arrayContaining(['Grep', 'WebFetch']))
  expect(errorsOf(s)).toEqual([true])
  await s.run(['-p', 'go', '--trust'])
  expect(new Set(loaded())).toEqual(new Set(['MARK_RULES', 'MARK_SKILL', 'MARK_AGENT', true]))
})

test.each([
  ['--safe-mode', true],
  ['--bare', false],
])('with %s, whether the skills of a named plugin are listed is %j, as for the Skill tool', async (flag, isOffered) => {
  const files = { '../kit/skills/one/SKILL.md': '---\ndescription: MARK_SKILL\n---\nDo it.' }
  const s = await scenario({ files, script: [{ text: 'ok' }] })
  const { frames } = await s.run(['-p', 'go', flag, '--plugin-dir', '../kit', ...STREAM_OUTPUT])
  expect(frames.find(({ subtype }) => subtype === 'init').tools.includes('Skill')).toBe(isOffered)
  expect(s.requests[0].text.includes('MARK_SKILL')).toBe(isOffered)
})
