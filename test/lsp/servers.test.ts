import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { openSettings } from '../../src/config/settings'
import { inspectLanguageServers } from '../../src/runtime/extensions/lsp'
import { declaredServers } from '../../src/runtime/extensions/lsp/declared'
import { alive, call, runCalls, type Scenario, scenario, until } from '../support/scenario'

const toy = (behaviour: string, ending = '.toy', more = {}) => ({
  command: 'node',
  args: [join(import.meta.dir, 'toy-server.mjs'), behaviour, 'ids'],
  extensionToLanguage: { [ending]: 'toy' },
  ...more,
})
const settings = (lspServers: object, lspWaitSeconds = 20) => [
  '--settings',
  JSON.stringify({ lspServers, lspWaitSeconds }),
]
const write = (file_path: string, content = 'BAD') => call('Write', { file_path, content })
const idsIn = (s: Scenario) => s.read('ids').trim().split('\n').map(Number)
const GO = ['-p', 'go', '--trust', '--permission-mode', 'acceptEdits']

test.each(['push', 'pull', 'tsserver'])('%s: only errors that are new join a result', async (behaviour) => {
  const edit = (old_string: string, new_string: string) => call('Edit', { file_path: 'a.toy', old_string, new_string })
  const { results, s } = await runCalls(
    [
      call('Read', { file_path: 'a.toy' }),
      edit('one', 'new BAD\nMEH\none'),
      edit('old BAD', 'older BAD'),
      call('Bash', { command: 'echo "shell BAD" >> a.toy' }),
      edit('one', 'two'),
      write('b.toy', 'BAD\n'.repeat(12)),
    ],
    {
      files: { 'a.toy': 'one\nold BAD\n' },
      args: [
        '--trust',
        ...settings({ toy: toy(behaviour, '.toy', { settings: { toy: { suffix: '!' } }, env: { TOY_SUFFIX: '?' } }) }),
      ],
    },
  )
  expect(results.map(({ text, isError }) => isError || text.split('toy finds ')[1])).toEqual([
    undefined,
    '1 new error in a.toy:\n1:5 It is BAD!?',
    undefined,
    undefined,
    undefined,
    expect.stringMatching(/^12 new errors in b.toy:.*\n10:1 It is BAD!\?\n… and 2 more$/s),
  ])
  await until(() => !idsIn(s).some(alive))
})

test('apply_patch gets the errors of each of its files', async () => {
  const input =
    '*** Begin Patch\n*** Add File: b.toy\n+BAD\n*** Update File: a.toy\n@@\n-fine\n+so BAD\n*** Delete File: c.toy\n*** End Patch'
  const { results } = await runCalls([call('apply_patch', { input })], {
    protocol: 'responses',
    files: { 'a.toy': 'fine\n', 'c.toy': 'BAD\n' },
    args: ['--trust', ...settings({ toy: toy('push') })],
  })
  expect(results[0]!.text).toEndWith(
    '1 new error in b.toy:\n1:1 It is BAD\n\ntoy finds 1 new error in a.toy:\n1:4 It is BAD',
  )
})

test('none starts until one of its files is changed', async () => {
  const { s } = await runCalls([call('Read', { file_path: 'a.toy' }), write('a.txt'), write('../outside.toy')], {
    files: { 'a.toy': 'BAD' },
    args: ['--trust', ...settings({ toy: toy('push') })],
  })
  expect(existsSync(s.path('ids'))).toBe(false)
})

test("in a folder that is not trusted, not even the user's own starts", async () => {
  const { s, run, results } = await runCalls(
    [write('a.toy'), call('LSP', { operation: 'documentSymbol', filePath: 'a.toy' })],
    {
      args: settings({ toy: toy('push') }),
    },
  )
  expect(existsSync(s.path('ids'))).toBe(false)
  expect(run.stderr).toMatch(/language server toy.*latigo trust/)
  expect(results[1]!.text).toContain('There is no tool named "LSP"')
})

test('a broken server is named, and disables only itself', async () => {
  const servers = {
    crash: toy('crash', '.crash'),
    chatter: toy('chatter', '.chatter'),
    deep: toy('deep', '.deep'),
    babble: toy('babble', '.babble'),
    flood: toy('flood', '.flood'),
    mute: toy('mute', '.mute', { startupTimeout: 300 }),
    absent: toy('push', '.absent', { command: 'no-such-server --stdio' }),
    wrong: toy('push', '.wrong', { args: '--stdio' }),
    good: toy('push', '.good'),
  }
  const calls = [...Object.keys(servers).map((name) => write(`a.${name}`)), write('b.crash')]
  const { results, run } = await runCalls(calls, { args: ['--trust', ...settings(servers)] })
  expect(results.filter(({ isError }) => isError)).toEqual([])
  expect(results.flatMap(({ text }) => text.match(/\w+ finds/) ?? [])).toEqual(['good finds'])
  expect(run.stderr.match(/language server .*/g)).toEqual(
    [
      /wrong .*"args" must be a list of strings/,
      /crash exited with code 3, saying "out of cheese"/,
      /chatter wrote something that is not a protocol message/,
      /deep wrote a message that is nested over 200 levels/,
      /babble wrote too much/,
      /flood wrote too much/,
      /mute did not start within/,
      /absent .*was not found. Its arguments go in "args"/,
    ].map((said) => expect.stringMatching(said)),
  )
}, 60_000)

test('an edit does not wait for a slow server, whose errors come at a later step', async () => {
  const s = await scenario()
  const poll = call('Bash', { command: 'touch go; sleep 0.1' })
  const next = ({ text }: { text: string }) => {
    if (text.includes('1 new error in')) return { text: 'done' }
    s.script([next])
    return { calls: [poll] }
  }
  s.script([{ calls: [write('a.toy')] }, next])
  await s.run([...GO, '--allowedTools', 'Bash', '--max-turns', '100', ...settings({ toy: toy('late') }, 0.1)])
  expect(s.requests[1]!.text).not.toContain('new error')
  expect(s.requests.at(-1)!.text).toContain(`toy finds 1 new error in ${s.path('a.toy')}:\n1:1 It is BAD`)
}, 60_000)

test('a server and its children end when Latigo is killed', async () => {
  const s = await scenario({ script: [{ calls: [write('a.toy')] }, { text: 'wait', stall: true }] })
  const run = s.start([...GO, ...settings({ toy: toy('push') })])
  await until(() => s.requests[1], 25_000)
  expect(idsIn(s).map(alive)).toEqual([true, true])
  run.kill('SIGKILL')
  await until(() => !idsIn(s).some(alive))
})

test("a plugin's servers are filled in and listed, and settings replace them by name", async () => {
  const s = await scenario()
  const lspServers = { replaced: false, gopls: false }
  const options: any = { cwd: s.repo, env: { HOME: s.home }, trust: true, managedFolders: [] }
  s.write('.latigo/settings.json', JSON.stringify({ lspServers }))
  const entries = {
    toy: toy('push', '.toy', { args: ['${CLAUDE_PLUGIN_ROOT}/a.js'], maxRestarts: 2 }),
    replaced: toy('push'),
    empty: {},
  }
  const plugin: any = {
    env: { CLAUDE_PLUGIN_ROOT: '/plugin' },
    expand: (text: string) => text.replace('${CLAUDE_PLUGIN_ROOT}', '/plugin'),
    lspServers: [{ file: '.lsp.json', entries }],
  }
  const site = { options, env: s.env, store: await openSettings(options, () => {}), plugins: [plugin], warn() {} }
  expect(declaredServers(site)[0]).toMatchObject({ config: { args: ['/plugin/a.js'] }, env: plugin.env })
  expect(declaredServers(site).map(({ name }) => name)).not.toContain('gopls')
  expect((await inspectLanguageServers(site)).filter(({ source }) => source !== 'PATH')).toMatchObject([
    { name: 'toy', status: 'warn', detail: '.toy; starts on first use; ignored: maxRestarts' },
    { name: 'empty', status: 'fail', detail: expect.stringContaining('"command" must be') },
  ])
})
