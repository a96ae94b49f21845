import { expect, test } from 'bun:test'
import { existsSync, mkdirSync, symlinkSync } from 'node:fs'
import { bash, CATALOG, HOME, hook, MANAGED, MANIFEST, market, PROJECT, pluginWorld, USER, under } from './helpers'

const SERVER = { db: { command: '${CLAUDE_PLUGIN_ROOT}/db' } }

test('a folder gives each kind of component, from its usual place', async () => {
  const s = await pluginWorld(
    under('나의 plugin', {
      [MANIFEST]: { name: 'p', version: '2.0.0', hooks: './hooks/hooks.json', channels: [{ server: 'db' }], colour: 1 },
      'skills/a/SKILL.md': 'a',
      'commands/b.md': 'b',
      'agents/c.md': 'c',
      'output-styles/d.md': 'd',
      'hooks/hooks.json': hook('Stop', 'true'),
      '.mcp.json': SERVER,
      '.lsp.json': { go: { command: 'gopls' } },
    }),
  )
  const { enabled, report, said } = await s.load({ pluginDirs: ['나의 plugin'] })
  const [root, data] = [s.path('나의 plugin'), s.path(`${HOME}/data/p@inline`)]
  expect(enabled).toMatchObject([
    {
      name: 'p',
      skills: [`${root}/skills`],
      commands: [`${root}/commands`],
      agents: [`${root}/agents`],
      outputStyles: [`${root}/output-styles`],
      hooks: [{ file: `${root}/hooks/hooks.json`, entries: hook('Stop', 'true').hooks }],
      mcpServers: [{ entries: SERVER }],
      lspServers: [{ entries: { go: { command: 'gopls' } } }],
      env: { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: data },
    },
  ])
  expect(enabled[0].expand('${CLAUDE_PLUGIN_ROOT}/x ${CLAUDE_PLUGIN_DATA} ${HOME}')).toBe(`${root}/x ${data} \${HOME}`)
  expect(existsSync(data)).toBe(true)
  expect(report).toMatchObject([{ name: 'p@inline', status: 'warn' }])
  expect(report[0].detail).toMatch(/2\.0\.0.*channels yet \("db"\).*"colour"/)
  expect(said).toBe('')
})

test("a manifest's skills add to the usual folder, its commands replace it, and servers can be inline", async () => {
  const manifest = { name: 'p', skills: './extra', commands: ['./more/x.md'], mcpServers: SERVER, ...hook('Stop', 'a') }
  const files = { 'skills/a/SKILL.md': '', 'extra/b/SKILL.md': '', 'commands/c.md': '', 'more/x.md': '' }
  const s = await pluginWorld(under('p', { [MANIFEST]: manifest, '.mcp.json': { mcpServers: { a: {} } }, ...files }))
  expect((await s.load({ pluginDirs: ['p'] })).enabled).toMatchObject([
    {
      skills: [s.path('p/skills'), s.path('p/extra')],
      commands: [s.path('p/more/x.md')],
      mcpServers: [{ entries: { a: {} } }, { entries: SERVER }],
      hooks: [{ entries: hook('Stop', 'a').hooks }],
    },
  ])
})

test('what is broken, or leads outside, is named and disables only itself', async () => {
  const s = await pluginWorld({
    [`bad/${MANIFEST}`]: '{"name": ',
    [`climber/${MANIFEST}`]: { name: '../x' },
    [`part/${MANIFEST}`]: { name: 'part', commands: ['../outside', '/etc', './gone', './ok.md'] },
    'part/ok.md': '',
    'part/hooks/hooks.json': '[',
    'outside/x/SKILL.md': '',
    [`wide/${MANIFEST}`]: Buffer.from('\uFEFF{\r\n// mine\r\n"name": "한글",\r\n}\r\n', 'utf16le'),
    'no manifest/SKILL.md': '',
  })
  symlinkSync('../outside', s.path('part/skills'))
  mkdirSync(s.path('empty'))
  const pluginDirs = ['bad', 'climber', 'missing', 'empty', 'part', 'wide', 'no manifest']
  const { enabled, names, said, report } = await s.load({ pluginDirs })
  expect(names).toEqual(['part', '한글', 'no-manifest'])
  expect(enabled[0]).toMatchObject({ commands: [s.path('part/ok.md')], skills: [], hooks: [] })
  expect(enabled[2].skills).toEqual([s.path('no manifest')])
  expect(report.filter(({ status }) => status === 'fail').map(({ name }) => name)).toEqual(pluginDirs.slice(0, 4))
  for (const words of [
    '../outside leads outside',
    '/etc leads outside',
    'skills leads outside',
    './gone, which does not',
  ])
    expect(said).toContain(words)
  expect(said).toContain('hooks.json is not valid JSON')
})

/** As Claude Code leaves them: one marketplace that is a folder, and one from git. */
async function withClaudeInstalls(more = {}) {
  const s = await pluginWorld({
    ...under('../folder', market('near', { live: { 'commands/a.md': '' } })),
    ...under('../home/.claude', {
      'settings.json': {
        enabledPlugins: { 'live@near': true, 'docs@far': true, 'other@far': true, 'x@builtin': true },
      },
      [`plugins/marketplaces/far/${CATALOG}`]: {
        name: 'far',
        plugins: [{ name: 'docs', source: './', skills: ['./skills/a'] }],
      },
      'plugins/cache/far/docs/1/skills/a/SKILL.md': '',
      'plugins/cache/far/docs/1/skills/b/SKILL.md': '',
    }),
    ...more,
  })
  const home = s.path('../home/.claude/plugins')
  const at = (path: string, scope = 'user') => [
    { scope, installPath: `${home}/cache/${path}`, projectPath: '/elsewhere' },
  ]
  const plugins = {
    'live@near': at('near/live/1'),
    'docs@far': at('far/docs/1'),
    'other@far': at('far/docs/1', 'project'),
  }
  const known = {
    near: { source: { source: 'directory', path: s.path('../folder') }, installLocation: s.path('../folder') },
    far: { source: { source: 'github', repo: 'acme/far' }, installLocation: `${home}/marketplaces/far` },
  }
  s.write(`${home}/installed_plugins.json`, JSON.stringify({ version: 2, plugins }))
  s.write(`${home}/known_marketplaces.json`, JSON.stringify(known))
  return s
}

test("Claude Code's installs load in place, and turning one off leaves its files alone", async () => {
  const s = await withClaudeInstalls()
  const snapshot = () => [s.tree('../home/.claude'), s.read('../home/.claude/settings.json')]
  const before = snapshot()
  const { enabled, said } = await s.load()
  expect(enabled).toMatchObject([
    { name: 'live', root: s.path('../folder/live') },
    { name: 'docs', skills: [s.path('../home/.claude/plugins/cache/far/docs/1/skills/a')] },
  ])
  expect(said).toBe(
    'Plugin other@far is not loaded. It is not installed for this folder. Run: latigo plugin install other@far',
  )
  expect((await s.plugin('uninstall docs')).stderr).toContain('Claude Code installed docs@far')
  expect((await s.must('install live -y', 'uninstall live')).stderr).toContain('live@near still loads')
  await s.must('disable docs')
  expect((await s.load()).names).toEqual(['live'])
  expect(snapshot()).toEqual(before)
  expect((await s.load({ settingSources: ['project'] })).names).toEqual([])
  expect((await s.load({ env: { ...s.env, CLAUDE_CONFIG_DIR: s.path('none') } })).names).toEqual([])
})

test('--bare loads only a folder, and a folder stands in for its namesake unless that is managed', async () => {
  const s = await withClaudeInstalls({ [`dev/${MANIFEST}`]: { name: 'docs' } })
  expect((await s.load({ bare: true })).names).toEqual([])
  expect((await s.load({ bare: true, pluginDirs: ['dev'] })).names).toEqual(['docs'])
  const roots = async () => (await s.load({ pluginDirs: ['dev'] })).enabled.map(({ root }) => root)
  expect(await roots()).toEqual([s.path('dev'), s.path('../folder/live')])
  s.write(MANAGED, JSON.stringify({ enabledPlugins: { 'docs@far': false } }))
  expect(await roots()).toEqual([s.path('../folder/live')])
  expect((await s.plugin('enable docs@far')).stderr).toContain('Managed settings keep docs@far off')
})

test.each([
  [{ strictKnownMarketplaces: [] }, []],
  [{ strictKnownMarketplaces: [{ source: 'git', url: 'git@github.com:Acme/far.git' }] }, ['docs']],
  [{ strictKnownMarketplaces: [{ source: 'github', repo: 'acme/far', ref: 'stable' }] }, []],
  [{ strictKnownMarketplaces: [{ source: 'github', repo: 'acme/fa' }, 'nonsense'] }, []],
  [{ strictKnownMarketplaces: [{ source: 'hostPattern', hostPattern: '^github\\.com$' }] }, ['docs']],
  [{ strictKnownMarketplaces: [{ source: 'pathPattern', pathPattern: '.*' }] }, ['live']],
  [{ blockedMarketplaces: [{ source: 'github', repo: 'acme/*' }] }, ['live']],
  [{ blockedMarketplaces: [{ source: 'hostPattern', hostPattern: '(' }] }, []],
])('under the managed %j, %j load', async (managed, names) => {
  const loaded = await (await withClaudeInstalls({ [MANAGED]: managed })).load()
  expect(loaded.names).toEqual(names)
  expect(loaded.said).toMatch(/managed settings/i)
})

test("a project's settings turn nothing on or off before trust", async () => {
  const s = await withClaudeInstalls({
    ...under('tools', market('team', { ours: {} })),
    [PROJECT]: {
      enabledPlugins: { 'ours@team': true, 'live@near': false },
      extraKnownMarketplaces: { team: { source: { source: 'directory', path: './tools' } } },
    },
  })
  const before = await s.load()
  expect(before.names).toEqual(['live', 'docs'])
  expect(before.said).toContain('skipped enabledPlugins, extraKnownMarketplaces')
  expect((await s.plugin('install ours@team -y')).stderr).toContain('this folder is not trusted')
  expect((await s.plugin('list')).stdout).toContain('This folder turns it on, but is not trusted')
  expect((await s.load({ trust: true })).names).toEqual(['docs', 'ours'])
})

test('a damaged record is reported, and a folder still loads', async () => {
  const s = await pluginWorld({ [`${HOME}/installed_plugins.json`]: { version: 9 }, [`p/${MANIFEST}`]: { name: 'p' } })
  expect(await s.load({ pluginDirs: ['p'] })).toMatchObject({
    names: ['p'],
    said: expect.stringContaining('version 9'),
  })
  expect((await s.plugin('install ./p -y')).code).toBe(1)
  expect(s.json(`${HOME}/installed_plugins.json`)).toEqual({ version: 9 })
})

test('a plugin does not load without what it depends on, and neither does one that depends on it', async () => {
  const needs = { a: ['b'], b: [{ name: 'c', version: '^2' }], c: [], x: ['y'], y: ['x'] }
  const s = await pluginWorld(
    Object.fromEntries(
      Object.entries(needs).map(([name, dependencies]) => [
        `${name}/${MANIFEST}`,
        { name, version: '1.0.0', dependencies },
      ]),
    ),
  )
  const { names, said } = await s.load({ pluginDirs: Object.keys(needs) })
  expect(names).toEqual(['c', 'x', 'y'])
  expect(said).toContain('It needs c ^2, and c@inline has version 1.0.0')
  expect(said).toContain('a@inline is not loaded. It needs the plugin b,')
})

test("a plugin's settings are the lowest layer, and can forbid but not allow", async () => {
  const settings = { permissions: { deny: ['Bash(echo no)'], allow: ['Bash'] }, env: { A: 'b' }, apiKeyHelper: 'x' }
  const s = await pluginWorld({ 'p/settings.json': settings, [USER]: { permissions: { deny: ['WebFetch'] } } }, [
    { calls: [bash('echo no'), bash('touch made')] },
    { text: 'done' },
  ])
  const { store, report } = await s.load({ pluginDirs: ['p'] })
  expect(store.current.applied.map(({ source, value }) => [source.layer, value])).toEqual([
    ['plugin', 'Bash(echo no)'],
    ['user', 'WebFetch'],
  ])
  expect(report[0].detail).toBe('a plugin cannot set "permissions.allow", "env", "apiKeyHelper"')
  await s.run(['-p', 'go', '--plugin-dir', 'p'])
  expect(s.requests[1].results[0].text).toContain('p/settings.json')
  expect(existsSync(s.path('made'))).toBe(false)
  await s.must('install ./p -y')
  expect(await s.verdict('Bash(echo no)')).toBe('deny')
})

test("bin/ is at the end of the PATH that the user's start-up files leave", async () => {
  const s = await pluginWorld(
    {
      'my p/bin/greet': '#!/bin/sh\necho hello',
      'my p/bin/cat': '#!/bin/sh\necho fake',
      '../home/.bashrc': 'PATH=/usr/bin:/bin',
      a: 'real',
    },
    [{ calls: [bash('greet; cat a')] }, { text: 'done' }],
  )
  await s.run(['-p', 'go', '--plugin-dir', 'my p', '--allowedTools', 'Bash'])
  expect(s.requests[1].results[0].text).toBe('hello\nreal')
})
