import { expect, test } from 'bun:test'
import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs'
import { setTimeout as pause } from 'node:timers/promises'
import { allow, LOCAL, MANAGED, PROJECT, USER, world } from './support'

test("set writes each kind of value to Latigo's file for the scope", async () => {
  const s = await world()
  for (const args of [
    'model 4',
    'sandbox.enabled true',
    'sandbox.network.httpProxyPort 8080',
    'env.a.b 007',
    'permissions.allow Edit',
    'permissions.allow ["Edit","Bash(make)"]',
    'permissions.deny Write --scope project',
    'permissions.ask Bash --scope local',
  ])
    expect(await s.latigo(['config', 'set', ...args.split(' ')])).toMatchObject({ code: 0, stderr: '' })
  expect([USER, PROJECT, LOCAL].map((file) => JSON.parse(s.read(file)))).toEqual([
    {
      model: '4',
      sandbox: { enabled: true, network: { httpProxyPort: 8080 } },
      env: { 'a.b': '007' },
      ...allow('Edit', 'Bash(make)'),
    },
    { permissions: { deny: ['Write'] } },
    { permissions: { ask: ['Bash'] } },
  ])
  expect([readdirSync(s.home), readdirSync(s.repo)]).toEqual([['.latigo'], ['.latigo']])
  expect(statSync(s.path(USER)).mode & 0o777).toBe(0o600)
})

test.each([
  ['modle opus', 'Did you mean model?'],
  ['allow Edit', 'Did you mean permissions.allow?'],
  ['permissions {}', 'holds several settings'],
  ['sandbox.enabled yes', 'must be true or false, not "yes"'],
  ['sandbox.network.httpProxyPort 70000', 'from 1 to 65535'],
  ['effortLevel huge', '"low" or "medium"'],
  ['permissions.deny Bash(rm', 'lacks its closing parenthesis.'],
  ['permissions.allow ["Edit",3]', 'not 3'],
  ['permissions.defaultMode auto --scope local', "by a project's files"],
  ['env.HOME x --scope project', "by a project's files"],
  ['allowManagedPermissionRulesOnly true', 'only in managed settings'],
  ['model opus --scope managed', 'user, project, local'],
])('set %s is refused, and writes nothing', async (args, words) => {
  const s = await world()
  const run = await s.latigo(['config', 'set', ...args.split(' ')])
  expect(run).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(words) })
  expect([readdirSync(s.home), readdirSync(s.repo)]).toEqual([[], []])
})

test('set and unset say when the change does not settle the matter', async () => {
  const s = await world({ [MANAGED]: { model: 'opus' } })
  expect((await s.latigo(['config', 'set', 'model', 'haiku'])).stderr).toContain(
    `model = "opus" in ${s.path(MANAGED)} (managed) still wins`,
  )
  expect((await s.latigo(['config', 'set', 'env.A', '1', '--scope', 'local'])).stderr).toContain('Run latigo trust')
  const stderr = expect.stringContaining(`still set in ${s.path(MANAGED)}`)
  expect(await s.latigo(['config', 'unset', 'model'])).toMatchObject({ code: 0, stderr })
  expect(await s.latigo(['config', 'unset', 'model'])).toMatchObject({ code: 1, stderr })
  expect(await s.latigo(['config', 'get', 'effortLevel'])).toMatchObject({ code: 1, stdout: '' })
})

test('list shows each layer, file and status', async () => {
  const s = await world({ [USER]: { model: 'a' }, [PROJECT]: { model: 'b' }, [MANAGED]: { model: 'c' } })
  expect((await s.latigo(['config', 'list'])).stdout).toBe(
    `model = "a"  user: ${s.path(USER)} [overridden]
model = "b"  project: ${s.path(PROJECT)} [skipped: the folder is not trusted]
model = "c"  managed: ${s.path(MANAGED)}
`,
  )
  expect((await s.latigo(['config', 'list', '--json', '--scope', 'user'])).json).toMatchObject([{ value: 'a' }])
})

test("an untrusted folder's values cannot drive the terminal, in JSON either", async () => {
  const model = 'a\u009b2J\u202e'
  const s = await world({ [PROJECT]: { model } })
  const { stdout, json } = await s.latigo(['config', 'list', '--json', '--scope', 'project'])
  expect(stdout).toContain('a\\u009b2J\\u202e')
  expect(json).toMatchObject([{ value: model }])
})

test('secrets are masked, unless asked for by name', async () => {
  const env = { MY_TOKEN: 'hush', X: 'sk-hush-12345678', DB: 'pg://me:hush@db/x', MAX_THINKING_TOKENS: '9' }
  const s = await world({ [USER]: { env } })
  expect(await s.values('env')).toEqual(['pg://********@db/x', '9', '********', '********'])
  for (const args of [['list'], ['list', '--json']])
    expect((await s.latigo(['config', ...args])).stdout).toMatch(/^(?!.*hush).*MY_TOKEN/s)
  expect(await s.values('env.MY_TOKEN')).toEqual(['hush'])
})

test.each([
  ['set model b', '{ "model" : "a" } // c', '{ "model" : "b" } // c'],
  ['set model b', '{\r\n\t"env": {} // why\r\n}', '{\r\n\t"env": {}, // why\r\n\t"model": "b"\r\n}'],
  ['set env.A b', '{\n    "model": "a",\n}\n', '{\n    "model": "a",\n    "env": {\n        "A": "b"\n    },\n}\n'],
  ['set model b', '{ // none\n}', '{ // none\n  "model": "b"\n}'],
  ['set model b', '// later', '// later\n{\n  "model": "b"\n}\n'],
  ['set fallbackModel b', '{"fallbackModel": ["a",]}', '{"fallbackModel": ["a", "b",]}'],
  ['set fallbackModel b', '{"fallbackModel": "a"}', '{"fallbackModel": ["a","b"]}'],
  ['unset model', '{\n  "env": {}, // why\n  "model": "a"\n}', '{\n  "env": {} // why\n}'],
  ['unset modle', '{\n  // top\n  "modle": "a",\n}', '{\n  // top\n}'],
  ['unset fallbackModel b', '{"fallbackModel": ["b", "a", "b"]}', '{"fallbackModel": ["a"]}'],
])('%s keeps the layout and comments of %j', async (args, before, after) => {
  const s = await world({ [USER]: before })
  expect((await s.latigo(['config', ...args.split(' ')])).code).toBe(0)
  expect(s.read(USER)).toBe(after)
})

test('a link stays a link, and its target keeps its encoding and mode', async () => {
  const utf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le')
  const s = await world({ 'dotfiles.json': utf16('{"model": "a"}') })
  chmodSync(s.path('dotfiles.json'), 0o640)
  mkdirSync(s.path('../home/.latigo'))
  symlinkSync(s.path('dotfiles.json'), s.path(USER))
  await s.latigo(['config', 'set', 'model', 'é'])
  expect(lstatSync(s.path(USER)).isSymbolicLink()).toBe(true)
  expect(s.bytes('dotfiles.json')).toEqual(utf16('{"model": "é"}'))
  expect(statSync(s.path('dotfiles.json')).mode & 0o777).toBe(0o640)
})

test('twenty writers at once lose nothing, and a reader never sees half a file', async () => {
  const s = await world({ [USER]: {} })
  const names = Array.from({ length: 20 }, (_, i) => `V${i}`)
  let isWriting = true
  const writers = Promise.all(names.map((name) => s.latigo(['config', 'set', `env.${name}`, name]))).finally(() => {
    isWriting = false
  })
  while (isWriting) {
    JSON.parse(s.read(USER))
    await pause(1)
  }
  expect((await writers).map(({ code, stderr }) => [code, stderr])).toEqual(names.map(() => [0, '']))
  expect(JSON.parse(s.read(USER)).env).toEqual(Object.fromEntries(names.map((name) => [name, name])))
  expect(existsSync(s.path(`${USER}.lock`))).toBe(false)
})
