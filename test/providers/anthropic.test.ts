import { describe, expect, test } from 'bun:test'
import { type ReplyPart, text } from '../../src/core/content'
import type { Message } from '../../src/core/entry'
import type { Prompt } from '../../src/core/model'
import { requestEncoder } from '../../src/providers/anthropic/request'
import type { Connection } from '../../src/providers/endpoint'
import { startFakeServer } from '../support/fake/server'
import type { ModelRequest } from '../support/fake/types'
import { type Scenario, scenario } from '../support/scenario'
import { afterThisTest } from '../support/setup'
import { bash, onlyComplaint, TEXT } from './support'

const AGAIN = [...TEXT, '--continue']
const thoughts = (request?: ModelRequest): any[] =>
  request?.body.messages.flatMap((message: any) => message.content).filter((block: any) => /thinking/.test(block.type))

const addProvider = (s: Scenario, name: string, baseUrl: string) =>
  s.write(
    `${s.home}/.latigo/settings.json`,
    JSON.stringify({ providers: { [name]: { protocol: 'anthropic', baseUrl } } }),
  )

describe('signed thinking', () => {
  test.each(['bedrock', 'vertex'] as const)('goes back unchanged to its maker alone, beside %s', async (cloud) => {
    const s = await scenario({
      script: [
        { thinking: 'Mine.', calls: [bash('true')] },
        { thinking: '', redacted: true, text: 'one' },
        { thinking: 'Theirs.', text: 'two' },
        { thinking: 'Mine again.', text: 'three' },
        { text: 'four' },
      ],
    })
    await s.run(TEXT)
    for (const model of [cloud, 'anthropic', cloud])
      expect(await s.run(AGAIN, { model, env: s.envFor(cloud) })).toMatchObject({ code: 0, stderr: '' })
    expect(s.requests.map((request) => request.protocol)).toEqual(['anthropic', 'anthropic', cloud, 'anthropic', cloud])
    expect(thoughts(s.requests[2])).toEqual([])
    expect(thoughts(s.requests[3])).toEqual([
      thoughts(s.requests[1])[0],
      { type: 'redacted_thinking', data: expect.any(String) },
    ])
    expect(thoughts(s.requests[4])).toMatchObject([{ thinking: 'Theirs.' }])
  })

  test("is kept for another of the provider's models", async () => {
    const s = await scenario({ script: [{ thinking: 'Mine.', text: 'one' }, { text: 'two' }] })
    await s.run(TEXT)
    await s.run(AGAIN, { model: 'opus' })
    expect(s.requests[1]?.body.model).toBe('claude-opus-5-6')
    expect(thoughts(s.requests[1])).toMatchObject([{ thinking: 'Mine.' }])
  })

  test.each(['bedrock', 'vertex'] as const)('that %s rejects is set aside, with a word', async (protocol) => {
    const rejection = { status: 400, message: 'messages.1.content.0: Invalid `signature` in `thinking` block' }
    const script = [{ thinking: 'Old.', calls: [bash('true')] }, rejection, { text: 'ok', breaksPrefix: true }]
    const s = await scenario({ protocol, script })
    expect(await s.run(TEXT)).toMatchObject({ stdout: 'ok\n', stderr: expect.stringContaining('was set aside') })
    expect(s.requests.map((request) => thoughts(request).length)).toEqual([0, 1, 0])
  })
})

describe("a user's own server", () => {
  test.each([
    ['mine', ''],
    ['mine', '/v1'],
    ['ollama', ''],
  ])("as %s at %p needs no key, and gets none of Anthropic's", async (name, path) => {
    const s = await scenario({ server: { keyless: true }, script: [{ calls: [bash('true')] }, { text: 'ok' }] })
    addProvider(s, name, s.url + path)
    const env = { ANTHROPIC_AUTH_TOKEN: 'private', ANTHROPIC_CUSTOM_HEADERS: 'X-Login: private' }
    expect((await s.run(TEXT, { model: `${name}/qwen`, env })).stdout).toBe('ok\n')
    expect(JSON.stringify(s.requests[0]?.headers)).not.toMatch(/authorization|x-api-key|private/)
  })

  test('that wants a key says how to give one', async () => {
    const s = await scenario({ server: { keyless: true }, script: [{ status: 401 }] })
    addProvider(s, 'mine', s.url)
    expect(onlyComplaint(await s.run(TEXT, { model: 'mine/qwen' }))).toContain(
      'No key was sent: run latigo auth login mine.',
    )
  })
})

test("another protocol's history passes every rule", async () => {
  const image = { type: 'image', mediaType: 'image/png', blob: 'dot', bytes: 24 } as const
  const png = Buffer.from('\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01', 'latin1')
  const replay = { thoughtSignature: 'foreign' }
  const ids = ['call_1|fc_1', 'functions.Read:0', 'x'.repeat(200)]
  const reply = (...parts: ReplyPart[]) => ({ kind: 'assistant', model: 'google/gemini-4-neon', parts })
  const user = (words: string) => ({ kind: 'user', content: [text(words)] })
  const messages = [
    user('go'),
    reply(
      { type: 'thinking', text: 'foreign', replay },
      { type: 'thinking', text: 'foreign', signature: 'foreign' },
      { type: 'text', text: '', replay },
      ...ids.map((id): ReplyPart => ({ type: 'call', id, name: 'a.b', input: {}, replay })),
    ),
    { kind: 'tool_result', callId: ids[0], isError: true, content: [text('failed'), image] },
    { kind: 'tool_result', callId: ids[1], isError: true, content: [] },
    { kind: 'tool_result', callId: ids[2], content: [text(' '), image] },
    reply({ type: 'text', text: '', replay }),
    user('more'),
  ] as Message[]
  const model = { id: 'anthropic/claude-sonnet-5-6', name: 'claude-sonnet-5-6' }
  const encode = requestEncoder({ model, env: {}, blobs: { load: (_: string) => png } } as Connection)
  const prompt: Prompt = { system: '', tools: [], messages, usedCallIds: new Set(), maxOutput: 100, stream: false }
  const body = JSON.stringify(encode(prompt))

  const server = await startFakeServer([{ text: 'ok' }], { keyless: true })
  afterThisTest(server.close)
  await fetch(`${server.url}/v1/messages`, { method: 'POST', headers: { 'anthropic-version': '2026-10-21' }, body })
  expect(server.problems()).toEqual([])
  expect(server.requests[0]?.images).toHaveLength(2)
  expect(body).not.toContain('foreign')
})
