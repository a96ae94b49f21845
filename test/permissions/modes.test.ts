// The manual's table of modes is this test's data, so the two cannot disagree.
import { expect, test } from 'bun:test'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Effect, USER_MODES, type UserMode } from '../../src/core/permission'
import { judge, policyFor } from './policy'

const run = (script: string, isSandboxed = false): [string, Effect] => [
  'Bash',
  { kind: 'exec', script, cwd: '/w/app', isSandboxed },
]
const read = (path: string): [string, Effect] => ['Read', { kind: 'read', path }]
const write = (path: string): [string, Effect] => ['Write', { kind: 'write', path }]

const CALLS: Record<string, [string, ...Effect[]]> = {
  'Read in a working directory': read('/w/app/a'),
  'Read outside': read('/w/other/a'),
  'Read a key file': read('/w/home/.ssh/id_ed25519'),
  'Write in a working directory': write('/w/app/a'),
  'Write outside': write('/w/other/a'),
  'Write a protected path': write('/w/app/.git/config'),
  'Write the plan file': write('/w/home/.latigo/plans/plan.md'),
  'Write that a rule allows': write('/w/app/allowed/a'),
  'Read-only command': run('ls -l | wc -l'),
  'File command in a working directory': run('mkdir a && touch a/b'),
  'Other command': run('make'),
  'Command that a rule allows': run('npm test'),
  'Sandboxed command, with auto-allow': run('make', true),
  'Catastrophic command': run('rm -rf /'),
  'Network host': ['WebFetch', { kind: 'net', host: 'example.test' }],
  'MCP tool': ['mcp__db__query', { kind: 'mcp', server: 'db' }],
  Subagent: ['Agent', { kind: 'spawn', agent: 'Explore' }],
  Skill: ['Skill', { kind: 'skill', name: 'review' }],
  "The session's own state": ['TodoWrite', { kind: 'session' }],
  'Question to the user': ['AskUserQuestion', { kind: 'question' }],
  'Tool that declares no effect': ['Mystery'],
  'Anything under an ask rule': run('git push'),
  'Anything under a deny rule': run('curl x'),
}

const MODES = USER_MODES

const manual = readFileSync(join(import.meta.dir, '../../docs/permissions.md'), 'utf8')
const [header, , ...rows] = (/^\| Call +\|.*?\n\n/ms.exec(manual)?.[0] ?? '')
  .trim()
  .split('\n')
  .map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.replaceAll('`', '').trim()),
  )

test('the table has every mode and every kind of call', () => {
  expect(header.slice(1).sort()).toEqual(MODES.toSorted())
  expect(rows.map(([name]) => name)).toEqual(Object.keys(CALLS))
})

test.each(rows)('%s', (name, ...verdicts) => {
  const rules = { allow: ['Bash(npm test *)', 'Edit(allowed/**)'], ask: ['Bash(git push *)'], deny: ['Bash(curl *)'] }
  const inMode = (mode: string) =>
    judge(policyFor({ ...rules, mode: mode as UserMode, allowsSandboxed: true }), ...CALLS[name])
  const rulings = header.slice(1).map(inMode)
  expect(rulings.map(({ verdict }) => verdict)).toEqual(verdicts)
  for (const { reason } of rulings) expect(reason).toMatch(/^`.+`: .{10}/)
})

test.each(Object.entries(CALLS))('a deny rule for the tool beats an allow rule in every mode: %s', (_, call) => {
  const verdicts = MODES.map((mode) => judge(policyFor({ allow: [call[0]], deny: [call[0]], mode }), ...call).verdict)
  expect(verdicts).toEqual(MODES.map(() => 'deny'))
})
