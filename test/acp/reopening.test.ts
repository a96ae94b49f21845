import { expect, test } from 'bun:test'
import { httpToy, mcp, serve } from '../mcp/helpers'
import { scenario } from '../support/scenario'
import { openEditor } from './editor'

const OK = { text: 'ok' }

test('a session can be loaded while it is still closing', async () => {
  const s = await scenario({ script: [OK, OK] })
  const hooks = { SessionEnd: [{ hooks: [{ type: 'command', command: 'echo end >> ../ends' }] }] }
  const e = await openEditor(s, { args: ['--settings', JSON.stringify({ hooks })] })
  const at = { sessionId: await e.open(), cwd: s.repo, mcpServers: [] }
  await e.prompt(at.sessionId, 'first')
  await Promise.all([e.result('session/close', at), e.result('session/load', at), e.result('session/resume', at)])
  await e.prompt(at.sessionId, 'second')
  expect(s.requests[1].text).toMatch(/first.*second/s)
  expect(s.read('../ends')).toBe('end\n')
})

test.each([true, false])("an open session is resumed with the editor's new HTTP server (used: %p)", async (isUsed) => {
  const toy = httpToy()
  const calls: string[] = []
  const url = serve({
    async fetch(request: Request) {
      if (request.method !== 'POST') return new Response(null, { status: 405 })
      const message: any = await request.json()
      if (message.method === 'tools/call') calls.push(`${request.headers.get('x-window')}`)
      return toy(message)
    },
  })
  const servers = (value: string) => [{ type: 'http', name: 'toy', url, headers: [{ name: 'x-window', value }] }]
  const s = await scenario({ script: [{ calls: [mcp('echo', { word: 'hi' })] }, OK] })
  const e = await openEditor(s, { args: ['--allowedTools', 'mcp__toy'], env: { LATIGO_MCP_WAIT_MS: '25000' } })
  const sessionId = await e.open({ mcpServers: servers('old') })
  if (isUsed) {
    await e.prompt(sessionId, 'first')
    s.script([{ calls: [mcp('echo', { word: 'again' })] }, OK])
  }
  await e.result('session/resume', { sessionId, cwd: s.repo, mcpServers: servers('new') })
  await e.prompt(sessionId, 'second')
  expect(calls).toEqual(isUsed ? ['old', 'new'] : ['new'])
  expect(s.logEntries(sessionId).filter(({ kind }) => kind === 'user')).toHaveLength(calls.length)
})

test('an open session is not resumed in another folder, and stays open', async () => {
  const s = await scenario({ script: [OK] })
  const e = await openEditor(s)
  const sessionId = await e.open()
  const { error } = await e.request('session/resume', { sessionId, cwd: s.home, mcpServers: [] })
  expect(error.message).toContain(`belongs to ${s.repo}`)
  expect(await e.prompt(sessionId, 'go')).toBe('end_turn')
})
