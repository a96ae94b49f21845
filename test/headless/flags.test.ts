import { expect, test } from 'bun:test'
import { readdirSync } from 'node:fs'
import { version } from '../../package.json'
import { call, scenario } from '../support/scenario'
import { openTerminal } from '../support/terminal'
import { expectRefusal, JSON_OUTPUT, shell } from './helpers'

test.each([
  [['go', '--max-turn', '3'], /unknown option '--max-turn'.*--max-turns/],
  [['- fix this'], /after --/],
  [[], 'There is no prompt'],
  [['--allowedTools', 'Read', 'go'], 'Put it first'],
  [['go', '--max-turns'], /--max-turns.*missing/],
  [['go', '--max-turns', '0'], /--max-turns.*above zero/],
  [['go', '--max-budget-usd', '$5'], /--max-budget-usd.*above zero/],
  [['go', '--output-format', 'xml'], /xml.*text, json, stream-json/],
  [['go', '--input-format', 'stream-json'], 'needs --output-format stream-json'],
  [['go', '--include-partial-messages', ...JSON_OUTPUT], 'needs --output-format stream-json'],
  [['go', '--replay-user-messages'], '--replay-user-messages needs --input-format stream-json'],
  [['go', '--await-initialize'], '--await-initialize needs --input-format stream-json'],
  [['go', '--permission-prompt-tool', 'Bash'], 'takes stdio or an MCP tool'],
  [['go', '--continue', '--resume', 'x'], /--continue.*--resume/],
  [['go', '--system-prompt', 'a', '--system-prompt-file', 'b'], /--system-prompt .*--system-prompt-file/],
  [['go', '--model', 'acme/big'], 'Unknown provider "acme"'],
  [['go', '--add-dir', 'gone'], /gone is not a folder/],
  [['go', '--add-dir', 'file/inside'], /inside is not a folder/],
  [['go', '--settings', '{"model" 1}'], /--settings is not valid JSON.*line 1, column 10/],
  [['go', '--permission-mode', 'yolo'], /yolo.*default, plan, acceptEdits/],
  [['go', '--permission-prompt-tool', 'stdio'], 'only with --input-format stream-json'],
  [['go', '--session-id', '../x'], /--session-id.*must be a UUID/],
  [['go', '-c', '--session-id', '7c9e6679-7425-40de-944b-e07fc1f90ae7'], 'add --fork-session'],
  [['go', '--name', ' '], /--name.*one line/],
  [['go', '--restricted', '--dangerously-skip-permissions'], /bypassPermissions.*turned off.*--restricted/],
  [['go', '--max-thinking-tokens', '-1'], /--max-thinking-tokens.*whole number/],
  [['go', '--resume-session-at', '7c9e6679-7425-40de-944b-e07fc1f90ae7'], 'needs --resume'],
  [['go', '--managed-settings', '{"permissions"'], /--managed-settings is not valid JSON/],
  [['go', '--managed-settings', '{"sandbox":{"lockDown":true}}'], /"sandbox.lockDown"\. .*will not run without it/],
  [['go', '-w'], 'A worktree needs a git repository'],
])('-p %j is refused with its cause, and leaves nothing behind', async (args, cause) => {
  const s = await scenario({ files: { file: '' } })
  expectRefusal(await s.run(['-p', ...args]), cause)
  expect(readdirSync(s.home)).toEqual([])
})

test.each([
  ['API_TIMEOUT_MS', '10s'],
  ['CLAUDE_CODE_MAX_RETRIES', '-1'],
  ['LATIGO_MAX_OUTPUT_TOKENS', '0'],
  ['BASH_DEFAULT_TIMEOUT_MS', '1.5'],
  ['ANTHROPIC_BASE_URL', 'not a url'],
])('%s=%s is refused by name', async (name, value) => {
  const run = await (await scenario()).run(['-p', 'go'], { env: { [name]: value } })
  expectRefusal(run, new RegExp(`${name} must be .*"${value}"`))
})

test.each(['--permission-prompt-tool=mcp__judge__ask', '--permission-prompts=none'])(
  '%s is refused on a terminal, where it would not be obeyed',
  async (flag) => {
    const t = openTerminal(await scenario(), [flag])
    expect((await t.exited).code).toBe(1)
    await t.seeEver(`${flag.replace(/=mcp.*/, '').replace('=', ' ')} needs -p`)
  },
)

test.each([[['--permission-prompts=host']], [['--permission-prompts=none', '--permission-prompt-tool=stdio']]])(
  'with %j and no host, a question is a denial',
  async (flags) => {
    const s = await scenario({ script: [{ calls: [call('Bash', { command: 'touch made' })] }, { text: 'ok' }] })
    const run = await s.run(['-p', 'go', ...flags, ...JSON_OUTPUT])
    expect(run).toMatchObject({ code: 0, json: { permission_denials: [{ tool_name: 'Bash' }] } })
  },
)

test('a working directory that is gone is refused', async () => {
  const run = await shell(await scenario(), 'mkdir gone; cd gone; rmdir ../gone; $LATIGO -p go').done
  expect(run.stderr).toMatch(/working directory/)
  expect(run.code).toBe(1)
})

test('a prompt may start with a dash after --, and may be several words', async () => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  await s.run(['-p', '--', '- fix', 'this'])
  expect(s.requests[0]?.userText).toEndWith('- fix this')
})

test("Claude Code's harmless flags are ignored, with one line each", async () => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  const flags = ['--ide', '--no-chrome', '--task-budget=5']
  const run = await s.run(['-p', 'go', ...flags])
  expect(run).toMatchObject({ code: 0, stdout: 'ok\n' })
  expect(run.stderr.trimEnd().split('\n')).toEqual(
    flags.map((flag) => expect.stringMatching(`${flag.split('=')[0]}.*ignores it`)),
  )
})

test('settings load despite a BOM, comments and a wrong key', async () => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  s.write(`${s.home}/.latigo/settings.json`, '\uFEFF{ // mine\r\n "model": "opus", "colour": 1, }')
  const run = await s.run(['-p', 'go'], { model: false })
  expect(s.requests[0]?.body.model).toStartWith('claude-opus')
  expect(run.stderr).toContain('no setting "colour"')
})

test.each([[['--version']], [['-v']], [['-p', '--version']]])('%j prints the version first', async (args) => {
  const run = await (await scenario()).run(args, { model: false })
  expect(run).toMatchObject({ code: 0, stdout: `${version} (Latigo)\n`, stderr: '' })
})

test.each([
  ['install stable', 'no "install" command'],
  ['update', 'no "update" command'],
  ['install --help', 'no "install" command'],
  ['--verbose update', 'no "update" command'],
  ['--verbose agents', 'Put the command first'],
  ['--verbose doctor', 'Put the command first'],
])('latigo %s is refused, and is not sent as a prompt', async (line, cause) => {
  expectRefusal(await (await scenario()).run(line.split(' '), { model: false }), cause)
})

test.each(['-p update the docs', 'install it --print', 'help me -p'])('latigo %s is a prompt', async (line) => {
  const s = await scenario({ script: [{ text: 'ok' }] })
  expect(await s.run(line.split(' '), { model: false })).toMatchObject({ code: 0, stdout: 'ok\n' })
})

test.each([
  ['help', 'Usage: latigo [prompt]'],
  ['help permissions explain', 'Usage: latigo permissions explain'],
])('latigo %s prints the help', async (line, usage) => {
  const run = await (await scenario()).run(line.split(' '), { model: false })
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining(usage), stderr: '' })
})

test('--help needs no key, fits 100 columns, and shows only flags that work', async () => {
  const run = await (await scenario()).run(['--help'], { env: { ANTHROPIC_API_KEY: undefined } })
  expect(run).toMatchObject({ code: 0, stderr: '' })
  for (const part of ['--allowedTools', '--resume', 'Examples:', '--model local', 'Exit codes:'])
    expect(run.stdout).toContain(part)
  expect(run.stdout).not.toContain('--tmux')
  expect(run.stdout.split('\n').filter((line) => line.length > 100)).toEqual([])
})
