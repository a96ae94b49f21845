import { expect, test } from 'bun:test'
import { existsSync, statSync } from 'node:fs'
import { declaredServers } from '../../src/config/mcp'
import { openSettings } from '../../src/config/settings'
import type { Plugin } from '../../src/core/extension'
import { DONE } from '../approvals/host'
import { type Scenario, scenario } from '../support/scenario'
import { openTerminal } from '../support/terminal'
import { declaring, heard, latigo, stdio, USER, withServers } from './helpers'

const MANAGED = '../managed/latigo'
const SETTINGS = '../home/.latigo/settings.json'
const runs = (command: string) => ({ command })

/** By name: what would run, or why not. Nothing is started. */
async function declared(s: Scenario, more = {}, plugins: Plugin[] = []) {
  const options = { cwd: s.repo, env: s.env, managedFolders: [s.path(MANAGED)], trust: true, ...more }
  const { servers } = declaredServers({ options, env: s.env, store: await openSettings(options, () => {}), plugins })
  return Object.fromEntries(
    servers.map(({ name, config, off }) => [name, off?.reason ?? (config as any).address.command ?? 'remote']),
  )
}

test("the highest scope wins a name, and Latigo's file wins within one", async () => {
  const s = await scenario()
  const layer = (from: number, command: string) =>
    Object.fromEntries([...'abcdefg'.slice(from)].map((name) => [name, runs(command)]))
  const state = (user: object, local: object) =>
    JSON.stringify({ mcpServers: user, projects: { [s.repo]: { mcpServers: local } } })
  s.write('../home/.claude.json', state(layer(0, 'claude-user'), layer(4, 'claude-local')))
  s.write(USER, state(layer(1, 'user'), layer(5, 'local')))
  s.write('.mcp.json', declaring(layer(2, 'claude-project')))
  s.write('.latigo/mcp.json', declaring(layer(3, 'project')))
  const mcpConfigs = [declaring(layer(6, 'flag'))]
  const plugin = {
    name: 'p',
    env: {},
    expand: (text: string) => text.replace('${CLAUDE_PLUGIN_ROOT}', '/p'),
    mcpServers: [{ file: '/p/.mcp.json', entries: { a: runs('${CLAUDE_PLUGIN_ROOT}/run') } }],
  } as unknown as Plugin

  expect(Object.values(await declared(s, { mcpConfigs }, [plugin]))).toEqual(
    'claude-user user claude-project project claude-local local flag /p/run'.split(' '),
  )
  expect(await declared(s, { mcpConfigs, strictMcpConfig: true }, [plugin])).toEqual({ g: 'flag' })
  expect(await declared(s, { mcpConfigs, bare: true })).toEqual({ g: 'flag' })
  expect(await declared(s, { trust: false })).toMatchObject({ c: 'user', e: 'claude-local' })
  expect(await declared(s, { settingSources: ['user'] })).toMatchObject({ d: 'user', f: 'user' })
  s.env.CLAUDE_CONFIG_DIR = s.path('../elsewhere')
  expect(await declared(s)).not.toHaveProperty('a')
})

test('settings and managed files narrow what may start', async () => {
  const at = (url: string) => ({ type: 'http', url })
  const s = await withServers({
    named: runs('x'),
    inside: at('https://a.example.com/mcp'),
    lookalike: at('https://evil.test/.example.com/'),
    denied: at('https://b.example.com/mcp'),
  })
  s.write('.mcp.json', declaring({ off: runs('x') }))
  const allowedMcpServers = [
    { serverName: 'named' },
    { serverName: 'lookalike' },
    { serverUrl: 'https://*.example.com/*' },
  ]
  s.write(
    SETTINGS,
    JSON.stringify({
      allowedMcpServers,
      deniedMcpServers: [{ serverUrl: 'https://B.example.com' }],
      disabledMcpjsonServers: ['off'],
    }),
  )
  expect(await declared(s)).toEqual({
    named: 'x',
    inside: 'remote',
    lookalike: expect.stringMatching(/^allowedMcpServers/),
    denied: expect.stringMatching(/^deniedMcpServers/),
    off: 'disabledMcpjsonServers names it',
  })
  s.write(
    `${MANAGED}/managed-settings.json`,
    JSON.stringify({ allowedMcpServers: [], allowManagedMcpServersOnly: true }),
  )
  expect((await declared(s)).named).toContain('managed-settings.json does not include it')

  s.write(`${MANAGED}/managed-settings.json`, '{}')
  s.write(`${MANAGED}/managed-mcp.json`, declaring({ named: runs('managed') }))
  expect(await declared(s)).toMatchObject({ named: 'managed', inside: expect.stringMatching(/^only the servers in/) })
  s.write(`${MANAGED}/managed-mcp.json`, '{broken')
  expect((await declared(s, { strictMcpConfig: true, mcpConfigs: [declaring({ a: runs('x') })] })).a).toMatch(
    /^only the/,
  )
})

test("a project's server starts only once the folder is trusted", async () => {
  const s = await withServers({}, [DONE], {
    '.mcp.json': declaring({ toy: stdio() }),
    '.claude/settings.json': '{"enableAllProjectMcpServers": true}',
  })
  expect((await s.run(['-p', 'go'])).stderr).toMatch(
    /skipped the MCP server toy in .*\.mcp\.json: this folder is not trusted/,
  )
  expect((await latigo(s, ['mcp', 'list'])).stdout).toContain('toy (project): not started')
  const t = openTerminal(s)
  await t.see(/MCP server toy:.*Do you trust this folder\?.*❯ 1\. Yes/s)
  expect(heard(s)).toEqual([])
  await t.press('enter')
  await t.waitFor('the server to start', () => heard(s).includes('tools/list'), 25_000)
  expect((await latigo(s, ['trust'])).stdout).toContain('MCP server toy = ')
})

test('a broken entry or file is named, and disables only itself', async () => {
  const s = await withServers({
    args: { command: 'x', args: 'a b' },
    none: {},
    odd: { type: 'sdk' },
    url: { url: '${NO}/mcp' },
  })
  s.write('.latigo/mcp.json', '{"version": 2}')
  s.write('../home/.claude.json', '{"mcpServers": {')
  const good = `// Ours\r\n${declaring({ '도구 상자': { ...stdio(), autoApprove: [] } })}  \r\n`
  s.write('.mcp.json', Buffer.from(`\uFEFF${good}`, 'utf16le'))
  const { stdout, code } = await latigo(s, ['mcp', 'list', '--trust'])
  for (const line of [
    '.claude.json is not valid JSON',
    'mcp.json has format version 2',
    'args (user): not started: its "args" must be a list of strings',
    'none (user): not started: it needs a "command" to run, or a "url"',
    'odd (user): not started: its "type" must be stdio, http, sse or ws',
    'url (user): not started: its "url" must start with http:// or https://, and NO is not set',
    '도구 상자 (project): connected, 1 tool',
    'its "autoApprove" is ignored',
  ])
    expect(stdout).toContain(line)
  expect(code).toBe(1)
  expect(await s.run(['-p', 'go', '--mcp-config', 'absent.json'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('absent.json: there is no such file'),
  })
})

test('a second block of servers, which hides the first, is reported', async () => {
  const text = `{"mcpServers": {"first": {"command": "x"}},\n${declaring({ second: stdio() }).slice(1)}`
  const s = await scenario({ files: { '.mcp.json': text } })
  expect((await latigo(s, ['mcp', 'list', '--trust'])).stdout).toMatch(/"mcpServers" appears again at line \d/)
})

test("add, get and remove change only Latigo's files, and show no secret", async () => {
  const s = await scenario({ files: { '.mcp.json': declaring({ theirs: runs('x') }) } })
  const { command, args } = stdio()
  const run = (...words: string[]) => latigo(s, ['mcp', ...words])
  expect((await latigo(s, ['mcp', 'list', '--strict-mcp-config'])).stdout).toContain('No MCP server is declared')
  await run('add', '-e', 'A=hush-1', 'B=b=c', 'toy', '--', command, ...args, '--flag')
  await run('add', '-s', 'user', 'web', 'http://127.0.0.1:1/mcp', '-H', 'X-Key: hush: 2')
  expect(JSON.parse(s.read(USER))).toEqual({
    version: 1,
    projects: {
      [s.repo]: {
        mcpServers: { toy: { type: 'stdio', command, args: [...args, '--flag'], env: { A: 'hush-1', B: 'b=c' } } },
      },
    },
    mcpServers: { web: { type: 'http', url: 'http://127.0.0.1:1/mcp', headers: { 'X-Key': 'hush: 2' } } },
  })
  expect(statSync(s.path(USER)).mode & 0o777).toBe(0o600)
  const { stdout } = await run('get', 'toy')
  expect(stdout).toMatch(/connected, 1 tool.*Variables: A, B\n.*mcp__toy__echo/s)
  expect(stdout).not.toContain('hush')

  expect((await run('add', 'toy', 'other')).stderr).toContain('already has toy')
  expect((await run('add-json', 'bad', '{"args": []}')).stderr).toContain('bad was not added: it needs a "command"')
  expect((await run('add', '-s', 'project', 'toy', 'other')).stderr).toContain('(local) wins')
  expect((await run('remove', 'toy')).stderr).toContain('Pick one with --scope')
  expect((await run('remove', 'theirs')).stderr).toContain('which this command does not change')
  expect((await run('remove', '-s', 'local', 'toy')).code).toBe(0)
  expect(await declared(s)).toEqual({ theirs: 'x', toy: 'other', web: 'remote' })
  expect([s.read('.mcp.json'), existsSync(s.path('../home/.claude.json'))]).toEqual([
    declaring({ theirs: runs('x') }),
    false,
  ])
})
