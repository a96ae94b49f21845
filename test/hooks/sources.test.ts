import { expect, test } from 'bun:test'
import { openSettings } from '../../src/config/settings'
import type { Plugin } from '../../src/core/extension'
import { readAnswer } from '../../src/extensions/hooks/answer'
import { parseHooks } from '../../src/extensions/hooks/declarations'
import { type Reach, runHook } from '../../src/extensions/hooks/handlers'
import { openFilters } from '../../src/host/filters'
import { openRegistry } from '../../src/runtime/extensions/hooks/registry'
import { trustQuestion } from '../../src/runtime/setup/trust'
import { DONE, made } from '../approvals/host'
import { type Scenario, scenario } from '../support/scenario'
import { afterThisTest } from '../support/setup'
import { GO, on, USER, withHooks } from './helpers'

const stop = (name: string) => ({ Stop: [on(`touch ${name}`)] })
const file = (name: string, more = {}) => JSON.stringify({ hooks: stop(name), ...more })
const optionsOf = (s: Scenario) => ({
  cwd: s.repo,
  env: s.env,
  managedFolders: [s.path('../managed')],
  allowedTools: [],
  disallowedTools: [],
  extraFolders: [],
})

test.each([
  [[], ['user', 'flag']],
  [['--trust'], ['user', 'project', 'local', 'flag']],
  [['--trust', '--bare'], ['flag']],
])('hooks gather across layers, with %j', async (args, ran) => {
  const files = { '.claude/settings.json': file('project'), '.latigo/settings.local.json': file('local') }
  const s = await withHooks(stop('user'), [DONE], {}, files)
  const { stderr } = await s.run([...GO, '--settings', file('flag'), ...args])
  expect(made(s, 'user', 'project', 'local', 'flag')).toEqual(ran)
  expect(stderr.includes('skipped hooks in')).toBe(args.length === 0)
})

test("an untrusted folder cannot turn the user's hooks off, and the trust question shows its own", async () => {
  const hooks = { PreToolUse: [on('echo a\necho b', 'Bash'), on({ type: 'http', url: 'http://127.0.0.1:1/x' })] }
  const s = await withHooks(
    stop('user'),
    [DONE],
    {},
    { '.claude/settings.json': JSON.stringify({ hooks, disableAllHooks: true }) },
  )
  await s.run(GO)
  expect(made(s, 'user')).toEqual(['user'])
  expect((await trustQuestion(optionsOf(s)))?.settings).toMatchObject([
    { key: 'hooks.PreToolUse', value: '[Bash] echo a ⏎ echo b  ·  POST http://127.0.0.1:1/x' },
    { key: 'disableAllHooks' },
  ])
})

test('each broken hook is named, and the rest run', async () => {
  const hooks = {
    stop: [on('a')],
    SessionEnd: [on({ type: 'agent', prompt: 'g' })],
    PreToolUse: [on('c', '(['), on('d', 'Bash(git *)'), { type: 'command', command: 'e' }],
    Stop: [on({ command: 'f', timeout: 'soon' }), on({ command: 'touch ran', timout: 1, timeout: '60', if: null }), 7],
  }
  const s = await withHooks(hooks, [DONE])
  const { stderr, code } = await s.run(GO)
  expect([code, ...made(s, 'ran')]).toEqual([0, 'ran'])
  for (const cause of [
    'Write Stop',
    'regular expression',
    `handler's "if"`,
    '"hooks" list',
    '"Stop f" is not run: its "timeout"',
    'an agent only says yes or no',
    '"timout" is ignored',
  ])
    expect(stderr).toContain(cause)
})

const pluginWith = (entries: object): Plugin => ({
  name: 'p',
  root: '/p',
  env: {},
  expand: (text) => text.replace(/\$\{CLAUDE_PLUGIN_ROOT\}/g, '/p'),
  hooks: [{ file: '/p/hooks/hooks.json', entries: { ...entries } }],
  ...{ skills: [], commands: [], agents: [], outputStyles: [], mcpServers: [], lspServers: [] },
})

test.each([
  [{}, {}, 'user managed plugin skill'],
  [{ disableAllHooks: true }, {}, 'managed'],
  [{ disableAllHooks: false }, { disableAllHooks: true }, ''],
  [{}, { allowManagedHooksOnly: true }, 'managed'],
  [{ allowManagedHooksOnly: true }, {}, 'user managed plugin skill'],
])('with the user at %j and the policy at %j, these run: %s', async (user, managed, names) => {
  const s = await scenario({
    files: { [USER]: file('user', user), '../managed/managed-settings.json': file('managed', managed) },
  })
  const [options, warn] = [optionsOf(s), () => {}]
  const store = await openSettings(options, warn)
  const registry = openRegistry({ options, env: s.env, store, warn, plugins: [pluginWith(stop('plugin'))] })
  for (const _ of ['used', 'twice']) registry.add({ file: 'SKILL.md', entries: stop('skill') })
  expect(
    registry
      .of('Stop')
      .map(({ label }) => label.slice(6))
      .join(' '),
  ).toBe(names)
  expect(registry.report()).toHaveLength(4)
})

test("a plugin's placeholders, and those in an MCP tool's input, are filled in", async () => {
  const placeholder = (name: string) => `\${${name}}`
  const handlers = [
    on(`echo '${placeholder('CLAUDE_PLUGIN_ROOT')}/x' >&2; exit 2`),
    on({ type: 'mcp_tool', server: 's', tool: 't', input: { paths: [placeholder('tool_input.file_path')] } }),
  ]
  const filters = openFilters()
  afterThisTest(filters.close)
  const reach: Reach = {
    filters: () => filters,
    allowsUrl: () => false,
    askModel: () => Promise.reject(),
    callMcpTool: async (...call) => JSON.stringify({ decision: 'block', reason: JSON.stringify(call.slice(0, 3)) }),
  }
  const run = {
    input: { tool_input: { file_path: '/a' } },
    cwd: '/',
    env: {},
    signal: new AbortController().signal,
    onAsync() {},
  }
  const { hooks } = parseHooks({ file: 'f', entries: { PreToolUse: handlers } }, pluginWith({}))
  const reasons = hooks.map(async (hook) => readAnswer(hook, await runHook(hook, run, reach)).blocked)
  expect(await Promise.all(reasons)).toEqual(['/p/x', '["s","t",{"paths":["/a"]}]'])
})
