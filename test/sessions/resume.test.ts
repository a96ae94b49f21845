import { expect, test } from 'bun:test'
import { mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { dirname } from 'node:path'
import { expectRefusal, JSON_OUTPUT } from '../headless/helpers'
import { call, protocols, scenario } from '../support/scenario'

const ok = { text: 'ok' }
const fresh = { ...ok, breaksPrefix: true }

for (const protocol of protocols)
  test(`--continue extends the last request, under the same id (${protocol})`, async () => {
    const s = await scenario({
      protocol,
      files: { 'a.txt': 'alpha' },
      script: [{ thinking: 'Hmm.', calls: [call('Read', { file_path: 'a.txt' })] }, { text: 'one' }, ok],
    })
    const first = await s.run(['-p', 'first', ...JSON_OUTPUT])
    const second = await s.run(['-p', 'second', '--continue', ...JSON_OUTPUT])
    expect(second.json.session_id).toBe(first.json.session_id)
    expect(second.stderr).toBe('')
    expect(s.requests[2]).toMatchObject({ userText: 'second', text: expect.stringMatching(/first.*alpha.*one/s) })
  })

test('--resume picks a session by id, and --continue the one that was used last', async () => {
  const s = await scenario({ script: [ok, fresh, ok, ok] })
  const id = (await s.run(['-p', 'apples', '-c', ...JSON_OUTPUT])).json.session_id
  await s.run(['-p', 'pears'])
  await s.run(['-p', 'more', '--resume', id.toUpperCase()])
  expect((await s.run(['-p', 'again', '-c', ...JSON_OUTPUT])).json.session_id).toBe(id)
  expect(s.requests[3]?.text).toMatch(/apples.*more.*again/s)
  expect(s.requests[3]?.text).not.toContain('pears')
})

test('two folders of one name keep their sessions apart, and a link to a folder shares them', async () => {
  const s = await scenario({ files: { 'a/app/x': '', 'b/app/x': '' }, script: [ok, fresh, ok] })
  symlinkSync('a/app', s.path('link'))
  await s.run(['-p', 'apples'], { cwd: 'a/app' })
  await s.run(['-p', 'pears', '-c'], { cwd: 'b/app' })
  await s.run(['-p', 'more', '-c'], { cwd: 'link' })
  expect(s.requests[1]?.text).not.toContain('apples')
  expect(s.requests[2]?.text).toContain('apples')
})

test('an unknown id is an error result', async () => {
  const s = await scenario()
  const id = crypto.randomUUID()
  const run = await s.run(['-p', 'go', '--resume', id, ...JSON_OUTPUT])
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining(id) })
  expect(run.json).toMatchObject({ subtype: 'error_during_execution', is_error: true, num_turns: 0 })
  expectRefusal(await s.run(['-p', 'go', '--resume', '../../settings']), 'No session')
})

test.each([
  ['of a newer format', (log: string) => log.replace('"version":1', '"version":2'), /version 2.*Update Latigo/],
  ['of another program', () => '{"type":"user","uuid":"1","message":{}}\n', 'not a Latigo session log'],
  ['that starts with a blank line', () => '\nShopping list\n', 'not a Latigo session log'],
])('a file %s is refused and left alone', async (_, change, cause) => {
  const s = await scenario({ script: [ok] })
  await s.run(['-p', 'go'])
  const content = change(s.read(s.logPath()))
  s.write(s.logPath(), content)
  expectRefusal(await s.run(['-p', 'go', '--continue']), cause)
  expect(s.read(s.logPath())).toBe(content)
})

test('a log that cannot be read is named', async () => {
  const s = await scenario({ script: [ok] })
  await s.run(['-p', 'go'])
  const log = s.logPath()
  rmSync(log)
  mkdirSync(log)
  expectRefusal(await s.run(['-p', 'go', '--continue']), `Cannot open the session log ${log}`)
})

test('a session keeps its model until --model names another', async () => {
  const s = await scenario({ script: [{ thinking: 'Hmm.', ...ok }, ok, ok, ok] })
  const options = { model: false as const, env: { ...s.envFor('chat'), ANTHROPIC_MODEL: 'haiku' } }
  await s.run(['-p', 'one', '--model', 'claude-opus-5-6'])
  await s.run(['-p', 'two', '-c'], options)
  await s.run(['-p', 'three', '-c', '--model', 'openai/local'], options)
  await s.run(['-p', 'four', '-c'], options)
  expect(s.requests.map(({ body }) => body.model)).toEqual(['claude-opus-5-6', 'claude-opus-5-6', 'local', 'local'])
})

test.each([
  [['--tools', 'Read'], { toolNames: ['Read'] }],
  [['--system-prompt', 'Be brief.'], { system: 'Be brief.' }],
])('%j on resume starts a new prefix once, without the old thinking', async (flags, expected) => {
  const s = await scenario({ script: [{ thinking: 'Old thought.', text: 'one' }, fresh, ok] })
  await s.run(['-p', 'first'])
  await s.run(['-p', 'second', '-c', ...flags])
  await s.run(['-p', 'third', '-c', ...flags])
  expect(s.requests[2]).toMatchObject({ ...expected, text: expect.stringMatching(/first.*one.*second/s) })
  expect(JSON.stringify(s.requests[2]?.body)).not.toContain('Old thought.')
  expect(s.logEntries().filter(({ kind }) => kind === 'epoch')).toHaveLength(2)
})

test('a session begun by another release is resumed with the prompt that it stored', async () => {
  const s = await scenario({ script: [ok, fresh] })
  await s.run(['-p', 'first'])
  s.write(s.logPath(), s.read(s.logPath()).replace('You are Latigo', 'You were Latigo'))
  await s.run(['-p', 'second', '-c'])
  expect(s.requests[1]?.system).toStartWith('You were Latigo')
})

test('what was allowed in one run is not allowed in the next', async () => {
  const s = await scenario({ script: [ok, { calls: [call('Bash', { command: 'touch a' })] }, ok] })
  await s.run(['-p', 'first', '--allowedTools', 'Bash'])
  await s.run(['-p', 'second', '-c'])
  expect(s.requests[2]?.results[0]?.text).toStartWith('Permission denied')
})

test('a log is private, versioned, only appended to, and holds no key', async () => {
  const s = await scenario({ script: [ok, ok] })
  await s.run(['-p', 'first'])
  const before = readFileSync(s.logPath(), 'utf8')
  await s.run(['-p', 'second', '-c'])
  expect(s.read(s.logPath())).toStartWith(before)
  expect(JSON.parse(before.slice(0, before.indexOf('\n')))).toMatchObject({ version: 1, cwd: s.repo })
  expect(before).not.toContain(s.env.ANTHROPIC_API_KEY)
  expect(statSync(s.logPath()).mode & 0o777).toBe(0o600)
  expect(statSync(dirname(s.logPath())).mode & 0o777).toBe(0o700)
})
