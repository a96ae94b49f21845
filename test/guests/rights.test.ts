import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { agent, firstResult } from '../agents/helpers'
import { ALL, agentFile, mine } from '../agents/kinds-helpers'
import { configure, sandboxTest } from '../sandbox/helpers'
import { scenario } from '../support/scenario'
import { openTerminal } from '../support/terminal'
import { ASKS } from '../terminal/helpers'
import { DONE, guest, heard, invite, MAY_START, runs, touches, visit } from './helpers'

const [YES, NO] = ['allow_once', 'reject_once']

test.each([
  ['no rule allows it', [], 'That needs approval'],
  ['only Agent is allowed', ['--allowedTools', 'Agent'], 'That needs approval'],
  ['a rule denies it', [ALL, '--disallowedTools', 'Bash(./toy *)'], 'Permission denied'],
  ['the mode is plan', [...MAY_START, '--permission-mode', 'plan'], 'plan mode changes nothing'],
  ['there is no Bash', [ALL, '--tools', 'Agent,Read'], 'its parent may run none'],
  ['dollars are limited', [ALL, '--max-budget-usd', '5'], 'this run has a budget'],
  ['tokens are limited', [ALL, '--max-budget-tokens', '900000'], 'this run has a budget'],
])('it is not started if %s', async (_, args, cause) => {
  const { s, report } = await visit([{ say: 'hi' }], { args })
  expect(report).toContain(cause)
  expect(heard(s, 'pid')).toEqual([])
})

test('a child without Bash cannot start one', async () => {
  const s = await scenario({
    files: mine('reader', 'tools: Read, Agent'),
    script: [{ calls: [agent('[reader]', { subagent_type: 'reader' })] }, DONE],
    threads: { '[reader]': [{ calls: [guest([])] }, DONE] },
  })
  invite(s)
  await s.run(['-p', 'go', ALL])
  expect(firstResult(s.of('[reader]')[1])).toContain('its parent may run none')
  expect(heard(s, 'pid')).toEqual([])
})

test("an untrusted folder's is not loaded, and none can be the main agent", async () => {
  const s = await scenario({
    files: { '.claude/agents/theirs.md': agentFile('theirs', 'acp: touch ran') },
    script: [{ calls: [guest([], { subagent_type: 'theirs' })] }, DONE],
  })
  invite(s)
  await s.run(['-p', 'go', ...['--allowedTools', 'Bash']])
  expect(firstResult(s.requests[1])).toContain('it would start a program, and this folder is not trusted')
  expect(existsSync(s.path('ran'))).toBe(false)
  expect((await s.run(['-p', 'go', '--agent', 'toy'])).stderr).toContain('it can only be a child')
})

test('a definition that is not understood is not loaded', async () => {
  const s = await scenario({
    files: {
      ...mine('a', 'acp:'),
      ...mine('b', 'acp:\n  command: x'),
      ...mine('c', 'acp: x\nacpEnv: KEY=hunter2'),
      ...mine('d', 'acp: x\nmodel: small'),
      ...mine('e', 'acp: ["/my tools/x", --port, 1]\nacpEnv: [A, B]', ''),
    },
  })
  const { stdout, stderr } = await s.run(['-p', '/agents e'])
  expect(stdout).toContain("acp: '/my tools/x' --port 1\n  acpEnv: A, B")
  expect(stderr.match(/acp must be a command/g)).toHaveLength(2)
  expect(stderr).toContain('without values')
  expect(stderr).toContain('cannot be given model')
  expect(stderr).not.toContain('hunter2')
})

test('it gets a minimal environment, and the variables that it names', async () => {
  const { s } = await visit([{ say: 'hi' }], {
    more: 'acpEnv: WANTED, ANTHROPIC_API_KEY',
    env: { WANTED: 'yes', OTHER: 'no', OPENAI_API_KEY: 'a-key-of-ours' },
    files: { '../home/.bashrc': 'export FROM_RC=1' },
  })
  const [env] = heard(s, 'env')
  const names = Object.keys(env).filter((name) => !/^(LATIGO_RUN_.*|PWD|SHLVL|_)$/.test(name))
  expect(names.sort()).toEqual(['ANTHROPIC_API_KEY', 'HOME', 'LANG', 'PATH', 'SHELL', 'TMPDIR', 'WANTED'])
  expect(env.ANTHROPIC_API_KEY).toBe('fake-anthropic-key')
})

test('its requests are judged by the rules, and never get an "always"', async () => {
  const fetches = (url: string) => ({ call: { kind: 'fetch', rawInput: { url } }, asks: true })
  const cases: [object, string][] = [
    [runs('npm test'), YES],
    [runs(['npm', 'test']), YES],
    [runs('npm test && npm publish'), NO],
    [touches('read', 'a.txt'), YES],
    [touches('read', 'secret'), NO],
    [touches('edit', 'src/a'), YES],
    [touches('edit', 'src/a', 'b'), NO],
    [touches('delete', 'src/../b'), NO],
    [touches('move', 'src/a', 'src/b'), YES],
    [fetches('https://a.test/page'), YES],
    [fetches('https://b.test/'), NO],
    [{ ...runs('npm test'), options: ['allow_always', 'reject_always'] }, 'cancelled'],
    [{ ...runs('npm test'), options: [YES, YES, NO] }, NO],
  ]
  const { s, result } = await visit([...cases.map(([move]) => move), { say: 'over' }], {
    args: [
      ...MAY_START,
      'Bash(npm test)',
      'Edit(src/**)',
      'WebFetch(domain:a.test)',
      '--disallowedTools',
      'Read(secret)',
    ],
  })
  expect(heard(s, 'answer')).toEqual(cases.map(([, answer]) => answer))
  expect(JSON.stringify(result.permission_denials)).toContain('npm publish')
})

test('what is not understood asks in any mode, and its list of tools binds', async () => {
  const moves = [runs('make'), runs(7), touches('other'), touches('edit'), touches('delete', '.'), touches('read', 'a')]
  const { s } = await visit([...moves, { say: 'over' }], { args: [ALL], more: 'disallowedTools: Read' })
  expect(heard(s, 'answer')).toEqual([YES, NO, NO, NO, NO, NO])
})

test("it cannot use Latigo's files or terminal", async () => {
  const { s } = await visit([{ requests: 'fs/read_text_file' }, { requests: 'terminal/create', say: 'over' }], {
    args: [ALL],
  })
  expect(heard(s, 'error')).toEqual([-32601, -32601])
})

test('hooks see its requests, and a rewrite is a no', async () => {
  const rewrite = { hookSpecificOutput: { hookEventName: 'PreToolUse', updatedInput: { command: 'make safe' } } }
  const command = `case "$(cat)" in *'make bad'*) exit 2;; *'make odd'*) echo '${JSON.stringify(rewrite)}';; esac`
  const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command }] }] }
  const { s } = await visit([runs('make bad'), runs('make odd'), runs('make good'), { say: 'over' }], {
    args: [ALL, '--settings', JSON.stringify({ hooks })],
  })
  expect(heard(s, 'answer')).toEqual([NO, NO, YES])
})

test('a hook sees every hunk of its edit', async () => {
  const edits = (...texts: string[]) => ({
    call: { kind: 'edit', content: texts.map((newText) => ({ type: 'diff', path: 'a', oldText: 'old', newText })) },
    asks: true,
  })
  const command = 'if grep -q forbidden; then exit 2; fi'
  const hooks = { PreToolUse: [{ matcher: 'Edit', hooks: [{ type: 'command', command }] }] }
  const { s } = await visit([edits('fine', 'forbidden'), edits('fine', 'fine'), { say: 'over' }], {
    args: [ALL, '--settings', JSON.stringify({ hooks })],
  })
  expect(heard(s, 'answer')).toEqual([NO, YES])
})

test('the user is asked about its start and its requests, and a stop cancels the one that is open', async () => {
  const moves = [runs('make one'), { call: { kind: 'other', title: 'launch the probe' }, asks: true }, runs('make two')]
  const s = await scenario({ script: [{ calls: [guest(moves)] }] })
  invite(s, { more: 'acpEnv: ITS_KEY' })
  const t = openTerminal(s)
  await t.say('go')
  for (const shown of ['ITS_KEY', 'make one', 'launch the probe']) {
    await t.see(shown)
    await t.see(ASKS)
    await t.press('enter')
  }
  await t.see('make two')
  await t.see(ASKS)
  await t.press('alt+a')
  await t.see('2. Stop kid')
  await t.press('2')
  s.script([DONE])
  await t.see('done')
  expect(heard(s, 'answer')).toEqual([YES, YES, 'cancelled'])
})

sandboxTest('it runs in the sandbox, whose being on does not allow its start', async () => {
  const moves = [{ write: 'inside' }, { write: '../outside' }, { say: 'over' }]
  const s = await scenario({ script: [{ calls: [guest(moves)] }, DONE] })
  invite(s)
  s.write('toy', s.read('toy').replace(`'${s.path('..')}'`, '.'))
  configure(s)
  await s.run(['-p', 'go'])
  expect(firstResult(s.requests[1])).toContain('That needs approval')

  s.script([{ calls: [guest(moves)] }, DONE])
  await s.run(['-p', 'again', '-c', ...MAY_START])
  expect(s.requests[3].results.at(-1)?.text).toStartWith('over')
  expect([existsSync(s.path('inside')), existsSync(s.path('../outside'))]).toEqual([true, false])
  expect(s.read('heard')).not.toContain('fake-anthropic-key')
})
