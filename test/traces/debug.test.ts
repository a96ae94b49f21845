import { expect, test } from 'bun:test'
import { readdirSync, statSync } from 'node:fs'
import { redactor } from '../../src/runtime/observers/redact'
import { agent } from '../agents/helpers'
import { call, scenario } from '../support/scenario'

const OK = { text: 'ok' }
const GO = ['-p', 'go']
const TOKEN = `ghp_${'a1B2'.repeat(9)}`
const categoriesIn = (log: string) => [...new Set(log.match(/(?<=^\S+ \S+ \[)\w+/gm))].sort()

test('the log tells what happened, privately, without secrets or control characters', async () => {
  const hook = { type: 'command', command: String.raw`printf '\033[2Jhooked\nforged %s' "$DEPLOY_SECRET" >&2` }
  const command = `touch ${TOKEN} fake-anthropic-key`
  const s = await scenario({
    script: [{ status: 529 }, { calls: [call('Bash', { command }), agent('[child]')] }, OK],
    threads: { '[child]': [OK] },
  })
  const settings = JSON.stringify({ hooks: { Stop: [{ hooks: [hook] }] } })
  const servers = JSON.stringify({ mcpServers: { broken: { command: 'false' } } })
  const env = { DEPLOY_SECRET: 'correct-horse-battery' }
  const run = await s.run([...GO, '--settings', settings, '--mcp-config', servers, '--debug'], { env })
  expect(run).toMatchObject({ code: 0, stdout: 'ok\n' })
  const path = /The debug log is (.*)/.exec(run.stderr)?.[1] ?? ''
  expect(path).toStartWith(`${s.home}/.latigo/debug/`)
  expect(statSync(path).mode & 0o777).toBe(0o600)
  const log = s.read(path)
  for (const line of [
    /\[start\] model anthropic\/claude-sonnet-5-6, key from ANTHROPIC_API_KEY/,
    /\[api\] failed after .*overloaded, HTTP 529\), retry 1 of/,
    /\[tools\] Bash \S+ is called with \{"command":"touch \[masked\] \[masked key: ANTHROPIC_API_KEY\]"/,
    /\[permissions\] deny Bash .*needs approval/,
    /\[hooks\] Stop ends .*stderr: \^\[\[2Jhooked\^Jforged \[masked key: DEPLOY_SECRET\]/,
    /\[mcp\] server broken: failed/,
    /\/a[\da-f]{11} \[api\] reply after .* in, .*\$0\./,
    /\[agents\] general-purpose \S+ completed/,
    /\[turns\] ends after .*: completed/,
  ])
    expect(log).toMatch(line)
  for (const secret of ['ghp_', 'fake-anthropic-key', 'correct-horse', '\x1b']) expect(log).not.toContain(secret)
})

test('a filter keeps or drops categories, and names those that it does not know', async () => {
  const s = await scenario({ script: [OK, OK] })
  await s.run([...GO, '--debug', 'api,turns', '--debug-file', '새 폴더/a.log'])
  expect(categoriesIn(s.read('새 폴더/a.log'))).toEqual(['api', 'turns'])
  const run = await s.run([...GO, '--debug', '!api,!nothing', '--debug-file', 'b.log'])
  expect(run.stderr).toMatch(/no category !nothing\. It has start/)
  expect(categoriesIn(s.read('b.log'))).toEqual(['start', 'turns', 'warnings'])
})

test('a compaction is logged, behind what the file held', async () => {
  const s = await scenario({
    files: { log: 'earlier\n' },
    script: [{ text: 'long '.repeat(2000) }, { text: 'A summary of the words. '.repeat(20) }],
  })
  await s.run(GO)
  await s.run(['-p', '/compact', '--continue', '--debug-file', 'log'])
  expect(s.read('log')).toMatch(/^earlier\n.*\[compaction\] \w+ \(manual\): \d+ to \d+ tokens/s)
  expect(statSync(s.path('log')).mode & 0o777).toBe(0o600)
})

test('a session that cannot open says why in the log', async () => {
  const s = await scenario()
  expect((await s.run([...GO, '--resume', 'nothing', '--debug-file', 'log'])).code).toBe(1)
  expect(s.read('log')).toMatch(/\[warnings\] The session could not be opened: .*nothing/)
})

test('a file that cannot be opened stops the run before any request', async () => {
  const s = await scenario()
  const run = await s.run([...GO, '--debug-file', '.'])
  expect(run).toMatchObject({ code: 1, stderr: expect.stringMatching(/Cannot write the debug log.*--debug-file/) })
})

test('the log stops at its cap, and the run goes on', async () => {
  const s = await scenario({ script: [OK] })
  const run = await s.run([...GO, '--debug-file', 'log'], { env: { LATIGO_DEBUG_MAX_BYTES: '900' } })
  expect(run).toMatchObject({ code: 0, stdout: 'ok\n' })
  expect(run.stderr.match(/debug log has stopped/g)).toHaveLength(1)
  expect(s.read('log')).toEndWith('at its limit of 900 bytes.\n')
  expect(s.bytes('log').length).toBeLessThan(1000)
})

test('only the newest twenty logs are kept', async () => {
  const s = await scenario({ script: [OK] })
  const folder = `${s.home}/.latigo/debug`
  const old = Array.from({ length: 20 }, (_, day) => `200001${day + 10}T000000Z-00000000.log`)
  for (const name of [...old, '0-mine.log']) s.write(`${folder}/${name}`, '')
  await s.run([...GO, '--debug'])
  expect(readdirSync(folder).sort().slice(0, -1)).toEqual(['0-mine.log', ...old.slice(1)])
})

test.each([
  ['curl -H "Authorization: Bearer abc.def-12345" x', 'curl -H "Authorization: Bearer [masked]" x'],
  ['Authorization: Basic dXNlcjpwYXNz', 'Authorization: Basic [masked]'],
  ['postgres://app:hunter2@db/main', 'postgres://app:[masked]@db/main'],
  ['DB_PASSWORD="two words" run', 'DB_PASSWORD=[masked] run'],
  ['/x?access_token=abc&page=2', '/x?access_token=[masked]&page=2'],
  [`id AKIA${'A1'.repeat(8)}.`, 'id [masked].'],
  ['eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln', '[masked]'],
  ['a -----BEGIN RSA PRIVATE KEY-----\nMIIB', 'a [masked]'],
  ['sent collector-key-123', 'sent [masked key: OTEL_EXPORTER_OTLP_HEADERS]'],
  ['max_tokens: 100 in task-runner-for-the-whole-project', 'max_tokens: 100 in task-runner-for-the-whole-project'],
])('masks %j', (text, masked) => {
  const redact = redactor({ OTEL_EXPORTER_OTLP_HEADERS: 'authorization=Bearer%20collector-key-123' })
  expect(redact.text(text, 200)).toBe(masked)
  expect(redact.text(masked, 200)).toBe(masked)
})
