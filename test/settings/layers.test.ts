import { expect, test } from 'bun:test'
import { symlinkSync } from 'node:fs'
import { needs } from '../support/scenario'
import { allow, bash, deny, LOCAL, MANAGED, PROJECT, USER, world } from './support'

const LOWEST_FIRST = [
  ['user', '../home/.claude/settings.json'],
  ['user', USER],
  ['project', '.claude/settings.json'],
  ['project', PROJECT],
  ['local', '.claude/settings.local.json'],
  ['local', LOCAL],
  ['flag', 'flag.json'],
  ['managed', '../managed/claude-code/managed-settings.json'],
  ['managed', '../managed/claude-code/managed-settings.d/10-a.json'],
  ['managed', '../managed/claude-code/managed-settings.d/20-b.json'],
  ['managed', MANAGED],
  ['managed', '../managed/latigo/managed-settings.d/10-a.json'],
]

test('every file is read in order: the highest value wins, and lists gather', async () => {
  const s = await world({
    ...Object.fromEntries(LOWEST_FIRST.map(([, file], i) => [file, { model: `m${i}`, ...deny(`Bash(p${i})`) }])),
    '../managed/latigo/managed-settings.d/.hidden.json': '{',
    '../managed/latigo/managed-settings.d/old.json.bak': '{',
  })
  const flags = ['--settings', 'flag.json', '--trust']
  const run = await s.latigo(['config', 'get', 'model', '--json', ...flags])
  expect(run.stderr).toBe('')
  expect(run.json).toEqual(
    LOWEST_FIRST.map(([layer, file], i) => ({
      key: 'model',
      value: `m${i}`,
      layer,
      file: s.path(file),
      status: i === LOWEST_FIRST.length - 1 ? 'applied' : 'overridden',
    })),
  )
  expect(await s.values('permissions.deny', flags)).toEqual(LOWEST_FIRST.map((_, i) => `Bash(p${i})`))
})

test('a session takes its model, effort and variables from the layers, name by name', async () => {
  const s = await world(
    {
      [USER]: { model: 'haiku', effortLevel: 'low', env: { A: 'user', B: 'user' }, ...allow('Bash') },
      [PROJECT]: { model: 'opus', env: { B: 2, C: 'project' } },
    },
    [{ calls: [bash('echo $A $B $C')] }, { text: 'done' }],
  )
  await s.latigo(['-p', 'go', '--trust', '--settings', '{"env":{"C":true}}'])
  expect(s.requests[0].body).toMatchObject({ model: 'claude-opus-5-6', output_config: { effort: 'low' } })
  expect(s.requests[1].results[0].text.trim()).toBe('user 2 true')
})

needs('git')('local settings and project restrictions come from the root, also in a worktree', async () => {
  const s = await world({ [LOCAL]: deny('Bash(local)'), [PROJECT]: deny('Bash(project)'), 'sub/a': '' })
  s.git('init')
  s.git('commit', '--allow-empty', '-m', 'first')
  s.git('worktree', 'add', '../tree')
  s.write('sub/.claude/settings.local.json', JSON.stringify(deny('Bash(near)')))
  expect(await s.values('permissions.deny', [], { cwd: 'sub' })).toEqual(['Bash(project)', 'Bash(near)', 'Bash(local)'])
  expect(await s.values('permissions.deny', [], { cwd: '../tree' })).toEqual(['Bash(local)'])
  await s.latigo(['config', 'set', 'model', 'opus', '--scope', 'local'], { cwd: '../tree' })
  expect(JSON.parse(s.read(LOCAL)).model).toBe('opus')
})

test('CLAUDE_CONFIG_DIR and LATIGO_HOME move the user layer', async () => {
  const s = await world({
    '../home/.claude/settings.json': deny('Bash(old)'),
    [USER]: deny('Bash(old)'),
    '../c/settings.json': deny('Bash(c)'),
    '../l/settings.json': deny('Bash(l)'),
  })
  const env = { CLAUDE_CONFIG_DIR: s.path('../c'), LATIGO_HOME: s.path('../l') }
  expect(await s.values('permissions.deny', [], { env })).toEqual(['Bash(c)', 'Bash(l)'])
})

test('in the home folder, even behind a link, the user layer is not also a project', async () => {
  const s = await world({ [USER]: allow('Edit') })
  symlinkSync(s.home, s.path('../link'))
  const run = await s.latigo(['config', 'list', '--json'], { cwd: s.home, env: { HOME: s.path('../link') } })
  expect([run.stderr, run.json.map((each: any) => each.layer)]).toEqual(['', ['user']])
})

test('--setting-sources chooses among the lowest three layers only', async () => {
  const layers = { [USER]: 'u', [PROJECT]: 'p', [LOCAL]: 'l', [MANAGED]: 'm' }
  const s = await world(Object.fromEntries(Object.entries(layers).map(([file, x]) => [file, deny(`Bash(${x})`)])))
  const loaded = (names: string) => s.values('permissions.deny', ['--setting-sources', names])
  expect(await loaded('user,local')).toEqual(['Bash(u)', 'Bash(l)', 'Bash(m)'])
  expect(await loaded('')).toEqual(['Bash(m)'])
})

test('allowManagedPermissionRulesOnly voids other allow rules, and counts only when managed', async () => {
  const s = await world({
    [USER]: { allowManagedPermissionRulesOnly: true, permissions: { allow: ['Bash(mine)'], deny: ['Bash(never)'] } },
  })
  expect(await s.verdict('Bash(mine)')).toBe('allow')
  s.write(MANAGED, JSON.stringify({ allowManagedPermissionRulesOnly: true, ...allow('Bash(ours)', 'Bash(never)') }))
  const verdicts = ['mine', 'flag', 'ours', 'never'].map((x) => s.verdict(`Bash(${x})`, '--allowedTools', 'Bash(flag)'))
  expect(await Promise.all(verdicts)).toEqual(['ask', 'ask', 'allow', 'deny'])
  expect(await s.values('permissions.allow')).toEqual(['Bash(ours)', 'Bash(never)'])
})

test.each([
  ['disableBypassPermissionsMode', 'bypassPermissions'],
  ['disableAutoMode', 'auto'],
])('a managed %s refuses the mode, and names the file', async (key, mode) => {
  const s = await world({ [MANAGED]: { permissions: { [key]: 'disable' } } })
  const run = await s.run(['-p', 'go', '--permission-mode', mode])
  expect([run.code, s.requests.length]).toEqual([1, 0])
  expect(run.stderr).toContain(`${key} in ${s.path(MANAGED)}`)
})

test.each([
  ['blockReadsOutsideWorkingDirectories', 'Read(../elsewhere)'],
  ['blockWritesOutsideWorkingDirectories', 'Edit(../elsewhere)'],
  ['denyInsteadOfPrompting', 'Bash(make)'],
])('no layer turns %s off again', async (key, text) => {
  const s = await world({ [MANAGED]: { permissions: { [key]: false } } })
  expect(await s.verdict(text)).toBe('ask')
  s.write(USER, JSON.stringify({ permissions: { [key]: true } }))
  expect(await s.verdict(text)).toBe('deny')
  expect(await s.values(`permissions.${key}`)).toEqual([true])
})

test("a trusted project's env cannot move the home or configuration folders", async () => {
  const names = ['HOME', 'LATIGO_HOME', 'CLAUDE_CONFIG_DIR', 'XDG_CONFIG_HOME']
  const s = await world({ [PROJECT]: { env: Object.fromEntries(names.map((name) => [name, 'moved'])) } }, [
    { calls: [bash(`echo ${names.map((name) => `$${name}`).join('')}`)] },
    { text: 'done' },
  ])
  const { stderr } = await s.run(['-p', 'go', '--trust', '--allowedTools', 'Bash'])
  expect(s.requests[1].results[0].text.trim()).toBe(s.home)
  for (const name of names) expect(stderr).toContain(`"env.${name}" cannot be set by a project's files`)
})

test.each(['auto', 'bypassPermissions'])('the user can start in %s, and a trusted project cannot', async (mode) => {
  const settings = { permissions: { defaultMode: mode } }
  const s = await world({ [PROJECT]: settings, [LOCAL]: settings })
  const explain = () => s.latigo(['permissions', 'explain', 'Bash(make)', '--json', '--trust'])
  const run = await explain()
  expect(run.json.mode).toBe('default')
  expect(run.stderr).toContain(`cannot be set to ${mode}`)
  s.write(USER, JSON.stringify(settings))
  expect((await explain()).json.mode).toBe(mode)
})
