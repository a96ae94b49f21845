import { expect, test } from 'bun:test'
import { expectRefusal } from '../headless/helpers'
import { scenario } from '../support/scenario'

async function explain(...args: string[]) {
  const s = await scenario({
    files: {
      '.claude/settings.json': '{"permissions":{"deny":["Bash(rm *)","Read(.env)"]}}',
      '../home/.latigo/settings.json': '{"permissions":{"allow":["Bash(git push *)"]}}',
    },
  })
  const run = await s.run(['permissions', 'explain', ...args], { model: false, env: { ANTHROPIC_API_KEY: undefined } })
  return { run, project: s.path('.claude/settings.json'), user: `${s.home}/.latigo/settings.json` }
}

test('each part is shown with its rule and its file', async () => {
  const { run, project, user } = await explain('Bash(git push && rm -r x)')
  expect(run).toMatchObject({ code: 0, stderr: '' })
  expect(run.stdout.split('\n')).toEqual([
    'allow    git push',
    `         the allow rule Bash(git push *) in ${user} applies`,
    'deny     rm -r x',
    `         the deny rule Bash(rm *) in ${project} applies`,
    '',
    'Verdict: deny, in default mode.',
    '',
  ])
})

test('--json gives the same, with the rule that would allow it', async () => {
  const { run, user } = await explain('Bash(git push; npm test -- a)', '--json')
  expect(run.json).toMatchObject({
    verdict: 'ask',
    mode: 'default',
    suggestions: ['Bash(npm test *)'],
    findings: [
      { subject: 'git push', verdict: 'allow', reason: expect.stringContaining(user) },
      { subject: 'npm test -- a', verdict: 'ask' },
    ],
  })
})

test.each([
  ['Read(.env)', 'bypassPermissions', 'deny'],
  ['Edit(src/a.ts)', 'acceptEdits', 'allow'],
  ['Write(.git/config)', 'acceptEdits', 'ask'],
  ['Edit(src/a.ts)', 'plan', 'deny'],
  ['Bash(make)', 'auto', 'classify'],
  ['WebFetch(https://example.test/a)', 'default', 'ask'],
  ['mcp__db__query', 'dontAsk', 'deny'],
])('%s in %s mode is %s', async (call, mode, verdict) => {
  expect((await explain(call, '--json', '--permission-mode', mode)).run.json).toMatchObject({ mode, verdict })
})

test.each([
  ['Bash(make)', 'allow'],
  ['Bash(docker ps)', 'ask'],
])('with a sandbox that lets commands run unasked, %s is %s', async (call, verdict) => {
  const sandbox = { enabled: true, autoAllowBashIfSandboxed: true, excludedCommands: ['docker'] }
  expect((await explain(call, '--json', '--settings', JSON.stringify({ sandbox }))).run.json.verdict).toBe(verdict)
})

test.each([
  [[], 'missing required argument'],
  [['git push'], /Write Bash\(COMMAND\)/],
  [['Bash(ls'], 'not a call'],
  [['Bash()'], 'not a call'],
  [['Nothing(x)'], 'not a call'],
  [['Bash(git', 'push)'], 'too many arguments'],
])('%j is refused', async (args, cause) => {
  expectRefusal((await explain(...args)).run, cause)
})

test('control characters are spelled out, and a command cannot forge a line', async () => {
  const active = /[^\P{C}\n]/u
  const path = 'a\u001b[2J\u009b\u202e\r\nVerdict: allow'
  for (const call of [`Bash(touch '${path}')`, `Edit(${path})`]) {
    const { stdout } = (await explain(call)).run
    expect(stdout).not.toMatch(active)
    expect(stdout).toContain('a\\u001b[2J\\u009b\\u202e\\u000d')
    expect(stdout.match(/^Verdict: \w+/gm)).toEqual(['Verdict: ask'])
  }
  const { run } = await explain(`Edit(${path})`, '--json')
  expect(run.stdout).not.toMatch(active)
  expect(run.json.findings[0].subject).toEndWith(path)
  expect((await explain(path)).run.stderr).not.toMatch(active)
})
