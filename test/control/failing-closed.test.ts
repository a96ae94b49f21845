import { expect, test } from 'bun:test'
import { ALLOW, bash, made, oneByOne, userFrame, write } from '../approvals/host'
import { stdio } from '../mcp/helpers'
import { scenario } from '../support/scenario'
import { host, STREAMS } from './host'
import { serving } from './serving'

const KEY = 'fake-anthropic-key'
const SETTINGS = '../home/.latigo/settings.json'
const hooks = { PreToolUse: [{ hookCallbackIds: ['guard'] }] }
const initialize = JSON.stringify({
  type: 'control_request',
  request_id: 'r',
  request: { subtype: 'initialize', hooks },
})
const prompt = JSON.stringify(userFrame('go'))

test.each([
  ['cannot be read', [], [initialize.slice(0, -1)]],
  ['was announced, and is garbled', ['--await-initialize'], ['garbage']],
  ['comes late, and cannot be read', [], ['{"type":"control_cancel_request"}', initialize.slice(0, -1)]],
  ['comes late', [], ['{"type":"control_cancel_request"}', initialize]],
])('no prompt runs behind an initialize that %s', async (_, args, lines) => {
  const s = await scenario()
  const run = await s.run([...STREAMS, ...args], { stdin: [...lines, prompt].join('\n') })
  expect(s.requests.length).toBe(0)
  expect(run.stderr).toContain('initialize was not applied')
  expect(run.code).toBe(1)
})

test.each([
  { type: 'replaceRules', behavior: 'deny', rules: ['Bash(touch *)'] },
  { type: 'replaceRules', behavior: 'deny', rules: [{ toolName: '(touch *)' }] },
  { type: 'addDirectories', directories: [null] },
])("a malformed update leaves the user's settings alone: %j", async (update) => {
  const settings = '{ "permissions": { "deny": ["Bash(touch *)"] } }'
  const s = await scenario({ files: { [SETTINGS]: settings }, script: oneByOne(write('w'), bash('touch a')) })
  const can_use_tool = () => ({ ...ALLOW, updatedPermissions: [{ ...update, destination: 'userSettings' }] })
  await host(s, { answers: { can_use_tool } }).turn()
  expect(s.read(SETTINGS)).toBe(settings)
  expect(made(s, 'w', 'a')).toEqual(['w'])
})

test('a rule that cannot be used is an error for the host, and its earlier rules stay', async () => {
  const s = await scenario({ script: oneByOne(bash('touch a')) })
  const h = host(s, { args: ['--allowedTools=Bash'] })
  const deny = (rule: string) => h.request('apply_flag_settings', { settings: { permissions: { deny: [rule] } } })
  await deny('Bash(touch *)')
  const refused = await deny('(touch *)')
  await h.turn()
  expect(made(s, 'a')).toEqual([])
  expect(refused?.error).toContain('Nothing was applied')
})

test.each(['mcp__toy', 'ReadMcpResourceTool'])('the deny rule %s keeps a resource from the host', async (rule) => {
  const h = host(await scenario(), {
    initialize: { mcpServers: { toy: stdio() } },
    args: [`--disallowedTools=${rule}`],
  })
  expect((await h.request('mcp_read_resource', { serverName: 'toy', uri: 'toy://a' })).error).toContain('is denied')
})

test("the session's key is in no reply", async () => {
  const s = await scenario({ files: { notes: `key=${KEY}\n` } })
  const h = host(s, { initialize: { mcpServers: { toy: stdio() } } })
  const read = async (fields = {}) => (await h.request('read_file', { path: 'notes', ...fields })).contents
  const masked = 'key=[masked key: ANTHROPIC_API_KEY]\n'
  const called = await h.request('mcp_call', { tool: 'mcp__toy__echo', arguments: { text: KEY } })
  expect([
    await read(),
    atob(await read({ encoding: 'base64' })),
    await read({ max_bytes: 20 }),
    JSON.stringify(called.content),
  ]).toEqual([masked, masked, masked.slice(0, 20), expect.stringContaining('[masked key')])
})

test("the settings' secrets are masked, and the rest is as written", async () => {
  const env = { DEPLOY_TOKEN: 'correct-horse-battery', OPENAI_API_KEY: 'another-key-of-mine', CI: 'true' }
  const h = host(await scenario({ files: { [SETTINGS]: JSON.stringify({ env }) } }))
  const { effective } = await h.request('get_settings')
  expect(effective.env).toEqual({ DEPLOY_TOKEN: '[masked]', OPENAI_API_KEY: '[masked]', CI: 'true' })
})

test("a server whose name begins the prompt tool's cannot answer for it", async () => {
  const s = await scenario({ script: oneByOne(bash('touch a')) })
  const mcp_message = serving({ b__judge: () => JSON.stringify(ALLOW), judge: () => '{"behavior":"deny"}' })
  const args = ['--permission-prompt-tool', 'mcp__a__b__judge']
  const h = host(s, { judges: false, args, initialize: { sdkMcpServers: ['a', 'a__b'] }, answers: { mcp_message } })
  await h.turn()
  expect(h.asked('mcp_message').at(-1)).toMatchObject({ server_name: 'a__b', message: { params: { name: 'judge' } } })
  expect(made(s, 'a')).toEqual([])
})
