import { expect, test } from 'bun:test'
import { ALLOW, bash, DENY, DONE, made, oneByOne, told, userFrame } from '../approvals/host'
import { declaring, mcp, program, stdio, USER, withServers } from '../mcp/helpers'
import { scenario, until } from '../support/scenario'
import { host, STREAMS } from './host'
import { serving } from './serving'

const statuses = async (h: ReturnType<typeof host>) =>
  (await h.request('mcp_status')).mcpServers.map(({ name, status }: any) => `${name} ${status}`)

test.each([
  ['initialize', { initialize: { sdkMcpServers: ['mine'] } }],
  ['--mcp-config', { args: ['--mcp-config', declaring({ mine: { type: 'sdk', name: 'mine' } })] }],
])('a server in the host, from %s, needs permission like any other', async (_, launch) => {
  const s = await scenario({ script: oneByOne(mcp('shout', { word: 'hi' }, 'mine')) })
  const mcp_message = serving({ shout: ({ word }) => word.toUpperCase() })
  const h = host(s, { ...launch, answers: { mcp_message, can_use_tool: () => ALLOW } })
  await h.turn()
  expect(told(s)).toEqual(['HI'])
  expect(h.asked('can_use_tool')).toMatchObject([{ tool_name: 'mcp__mine__shout' }])
  expect(h.asked('mcp_message').at(-1).message.params._meta['claudecode/toolUseId']).toBe(s.requests[1].results[0].id)
  expect((await h.request('mcp_status')).mcpServers).toMatchObject([
    { status: 'connected', serverInfo: { name: 'mine' }, tools: [{ name: 'shout' }] },
  ])
})

test('a manifest saves the handshake, and a later change of the tools is followed', async () => {
  const s = await scenario()
  const mcp_message = serving({ fresh: () => '' })
  const initializeResult = mcp_message({ message: { method: 'initialize' } })!.mcp_response.result
  const sdkMcpServerManifests = { mine: { initializeResult, toolsListResult: { tools: [] } } }
  const h = host(s, { initialize: { sdkMcpServers: ['mine'], sdkMcpServerManifests }, answers: { mcp_message } })
  expect(await statuses(h)).toEqual(['mine connected'])
  expect(h.asked('mcp_message').map(({ message }) => message.method)).toEqual(['notifications/initialized'])
  const message = { jsonrpc: '2.0', method: 'notifications/tools/list_changed' }
  await h.request('mcp_message', { server_name: 'mine', message })
  await until(() => h.asked('mcp_message').length > 1)
  expect((await h.request('mcp_status')).mcpServers[0].tools).toEqual([{ name: 'fresh' }])
})

test('an interrupt cancels a call that the host does not answer', async () => {
  const s = await scenario({ script: [{ calls: [mcp('hang', {}, 'mine')] }] })
  const answers = { mcp_message: serving({ hang: () => undefined }), can_use_tool: () => ALLOW }
  const h = host(s, { initialize: { sdkMcpServers: ['mine'] }, answers })
  h.say('go')
  const { request_id } = await h.frame(({ request }) => request?.message?.method === 'tools/call')
  await h.request('interrupt')
  expect((await h.result()).terminal_reason).toBe('aborted_tools')
  await h.frame((frame) => frame.type === 'control_cancel_request' && frame.request_id === request_id)
})

test("servers are replaced, turned off and reconnected, and the user's own stay", async () => {
  const ping = mcp('ping', {}, 'late')
  const s = await scenario({
    files: { [USER]: declaring({ own: stdio() }) },
    script: [...oneByOne(ping), ...oneByOne(ping)],
  })
  const answers = { mcp_message: serving({ ping: () => 'pong' }), can_use_tool: () => ALLOW }
  const h = host(s, { initialize: { mcpServers: { early: stdio() } }, answers })
  const servers = { late: { type: 'sdk', name: 'late' }, broken: { command: 'no-such-program' }, own: stdio() }
  expect(await h.request('mcp_set_servers', { servers })).toEqual({
    added: ['broken', 'late'],
    removed: ['early'],
    errors: { broken: expect.stringContaining('no-such-program'), own: expect.stringContaining('of that name') },
  })
  await h.turn()
  await h.request('mcp_toggle', { serverName: 'late', enabled: false })
  expect(await statuses(h)).toEqual(['own connected', 'broken failed', 'late disabled'])
  await h.turn()
  expect(s.requests.flatMap(({ results }) => results)).toMatchObject([{ text: 'pong' }, { isError: true }])
  await h.request('mcp_toggle', { serverName: 'late', enabled: true })
  expect(await h.request('mcp_reconnect', { serverName: 'own' })).toBeUndefined()
  expect((await h.request('mcp_reconnect', { serverName: 'broken' })).error).toContain('not connected')
  expect((await h.request('mcp_reconnect', { serverName: 'early' })).error).toContain('no MCP server named')
  expect(await statuses(h)).toEqual(['own connected', 'broken failed', 'late connected'])
})

test('a server that never answers holds up no other request, and deniedMcpServers binds the host', async () => {
  const h = host(await scenario(), { initialize: { settings: { deniedMcpServers: [{ serverName: 'banned' }] } } })
  const replaced = h.request('mcp_set_servers', { servers: { mute: { type: 'sdk' }, banned: { type: 'sdk' } } })
  await until(() => h.asked('mcp_message')[0])
  expect(await h.request('set_permission_mode', { mode: 'plan' })).toEqual({ mode: 'plan' })
  h.end()
  expect((await replaced).errors).toEqual({
    mute: expect.stringContaining('closed its input'),
    banned: expect.stringContaining('deniedMcpServers'),
  })
})

test('--permission-prompt-tool puts each question to an MCP tool, which the model cannot call', async () => {
  const script = oneByOne(bash('touch yes'), bash('touch no'), bash('touch junk'), mcp('judge', {}, 'mine'))
  const s = await scenario({ script })
  const verdicts: Record<string, string> = {
    'touch yes': JSON.stringify(ALLOW),
    'touch no': '{"behavior":"deny","message":"never"}',
  }
  const h = host(s, {
    initialize: { sdkMcpServers: ['mine'] },
    args: ['--permission-prompt-tool=mcp__mine__judge'],
    answers: { mcp_message: serving({ judge: ({ input }) => verdicts[input.command] ?? 'sure' }) },
  })
  await h.turn()
  expect(made(s, 'yes', 'no', 'junk')).toEqual(['yes'])
  expect(told(s)[1]).toContain('never')
  expect(told(s)[3]).toContain('--disallowedTools')
})

test.each([
  [ALLOW, ['a']],
  [DENY, []],
])('a prompt tool in a server of its own needs no host, and can say %j', async (verdict, files) => {
  const s = await withServers(
    { mine: program('../control/judge.ts', JSON.stringify(verdict)) },
    oneByOne(bash('touch a')),
  )
  await s.run(['-p', 'go', '--permission-prompt-tool', 'mcp__mine__judge'])
  expect(made(s, 'a')).toEqual(files)
})

test('a prompt tool that does not exist denies, and says so', async () => {
  const s = await scenario({ script: oneByOne(bash('touch a')) })
  const run = await s.run(['-p', 'go', '--permission-prompt-tool', 'mcp__none__judge'])
  expect(run.stderr).toContain('no MCP server of this session has the tool mcp__none__judge')
  expect(made(s, 'a')).toEqual([])
})

test('a file cannot declare a server in the host', async () => {
  const s = await scenario({ files: { [USER]: declaring({ mine: { type: 'sdk' } }) }, script: [DONE] })
  const run = await s.run(STREAMS, { stdin: JSON.stringify(userFrame('go')) })
  expect(run.stderr).toContain('not "sdk"')
  expect(run.stdout).not.toContain('mcp_message')
})

test('the host calls a tool without a turn or a question, unless a rule denies it', async () => {
  const h = host(await scenario(), {
    initialize: { mcpServers: { toy: stdio({ tools: ['echo', 'fail'] }), banned: stdio() } },
    args: ['--disallowedTools=mcp__banned'],
  })
  const called = (tool: string, fields = {}) => h.request('mcp_call', { tool, ...fields })
  expect(JSON.stringify((await called('mcp__toy__echo', { arguments: { text: 'hello' } })).content)).toContain('hello')
  expect(await called('mcp__toy__fail')).toEqual({ error: 'no luck' })
  expect(await called('mcp__toy__fail', { soft_error_result: true })).toMatchObject({ isError: true })
  expect((await called('mcp__banned__echo')).error).toContain('is denied')
  expect((await called('mcp__toy__none')).error).toContain('No connected MCP server has')
  expect((await called('mcp__toy__echo', { check_permissions: true })).error).toContain('does not take')
})

test("a server's question reaches a host that judges no calls", async () => {
  const s = await scenario({ script: oneByOne(mcp('ask')) })
  const h = host(s, {
    initialize: { mcpServers: { toy: stdio({ tools: ['ask'] }) } },
    args: ['--allowedTools=mcp__toy'],
    judges: false,
    answers: { elicitation: () => ({ action: 'accept', content: { city: 'Oslo', room: 'single' } }) },
  })
  await h.turn()
  expect(told(s)[0]).toContain('Oslo')
})
