// What MCP gives to the other extensions and takes from them, with a host that stands in for those.
import { expect, test } from 'bun:test'
import { join } from 'node:path'
import { openSettings } from '../../src/config/settings'
import type { HookOutcome } from '../../src/core/extension'
import { openMcp } from '../../src/runtime/extensions/mcp'
import type { Host } from '../../src/runtime/extensions/ports'
import { openBlobs } from '../../src/session/blobs'
import { afterThisTest } from '../support/setup'
import { stdio, withServers } from './helpers'
import { FORM } from './toy'

async function opened(servers: object, hook: (event: string) => Partial<HookOutcome> = () => ({})) {
  const s = await withServers(servers)
  const options = { cwd: s.repo, env: s.env, managedFolders: [] }
  const fired: unknown[] = []
  const mcp = await openMcp({
    options,
    env: s.env,
    childEnv: () => s.env,
    store: await openSettings(options, () => {}),
    plugins: [],
    blobs: openBlobs(s.home),
    gate: { folder: () => s.repo, policy: () => ({ rules: [] }) },
    mask: { value: (value: unknown) => value },
    warn() {},
    async fireHooks(event: string, subject: string, fields: object) {
      fired.push([event, subject, fields])
      return { context: [], specific: {}, ...hook(event) }
    },
  } as unknown as Host)
  afterThisTest(() => mcp.close?.())
  return {
    mcp,
    fired,
    call: (tool: string, server = 'toy') => mcp.callTool(server, tool, {}, new AbortController().signal),
  }
}

test("hooks can call a tool, answer a server's question, and overrule the answer", async () => {
  const content = { city: 'Oslo', nights: 1, room: 'single' }
  let blocked: string | undefined
  const { call, fired } = await opened({ toy: stdio({ tools: ['ask', 'fail'] }) }, (event) =>
    event === 'Elicitation' ? { specific: { action: 'accept', content } } : { blocked },
  )
  expect(JSON.parse(await call('ask'))).toEqual({ action: 'accept', content })
  const known = { mcp_server_name: 'toy', mode: 'form' }
  expect(fired).toEqual([
    ['Elicitation', 'toy', { ...known, message: FORM.message, requested_schema: FORM.requestedSchema }],
    ['ElicitationResult', 'toy', { ...known, action: 'accept', content }],
  ])
  blocked = 'not today'
  expect(await call('ask')).toBe('{"action":"decline"}')
  await expect(call('fail')).rejects.toThrow('no luck')
  await expect(call('ask', 'other')).rejects.toThrow('no MCP server named "other"')
})

test('a tool keeps its schema and names its server, and each server has a status', async () => {
  const inputSchema = {
    type: 'object',
    allOf: [{ $ref: '#/$defs/a' }],
    $defs: { a: { properties: { n: { enum: [1, 2] } } } },
  }
  const { mcp } = await opened({
    toy: { ...stdio({ tools: [{ name: 't', inputSchema }] }), alwaysLoad: true },
    bad: {},
  })
  const [tool] = mcp.deferredTools!()
  expect([tool?.schema, tool?.server]).toEqual([inputSchema, { name: 'toy', scope: 'user', alwaysLoad: true }])
  expect(mcp.servers()).toEqual([
    { name: 'bad', status: 'failed' },
    { name: 'toy', status: 'connected' },
  ])
  expect((await mcp.report()).map(({ status, tokens }) => [status, tokens! > 0])).toEqual([
    ['fail', false],
    ['ok', true],
  ])
})

test("a server's prompt is a command, whose words fill its arguments", async () => {
  const args = [join(import.meta.dir, '../../node_modules/@modelcontextprotocol/server-everything/dist/index.js')]
  const { mcp } = await opened({ toy: { command: 'node', args } })
  const command: any = mcp.commands!().find(({ names }) => names[0] === 'mcp__toy__args-prompt')
  expect(command.argument).toBe('<city> [state]')
  expect((await command.expand('"Santa Fe" New Mexico', {}))[0].text).toContain('Santa Fe, New Mexico')
  await expect(command.expand('', {})).rejects.toThrow('needs city')
})
