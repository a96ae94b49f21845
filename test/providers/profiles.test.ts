import { describe, expect, test } from 'bun:test'
import { requestEncoder } from '../../src/providers/chat'
import { type Connection, endpointOf } from '../../src/providers/endpoint'
import { BUILT_IN, type Profile } from '../../src/providers/profiles'
import { signedCall, signReasoning } from '../support/fake/chat/dialects'
import { PLACEHOLDER } from '../support/fake/gemini/signatures'
import type { ModelRequest, ProtocolName, ScriptStep, Step, Usage } from '../support/fake/types'
import { MODELS, scenario } from '../support/scenario'
import { AS_FRAMES, AS_JSON, bash, chatStream, onlyComplaint, read, retriesOf, TEXT } from './support'

const AGAIN = [...TEXT, '--continue']
const calls = [bash('echo a'), bash('echo b')]
const CLAUDE = 'anthropic/claude-sonnet-5.6'

const replies = (request?: ModelRequest): any[] => request?.body.messages.filter((m: any) => m.role === 'assistant')

/** Every profile points at the fake server, and `model` is the one that runs ask. */
async function served(model: string, script: ScriptStep[], providers: object = {}) {
  const s = await scenario({ protocol: 'chat', script })
  Object.assign(s.env, s.envFor('anthropic'), s.envFor('gemini'), {
    OPENROUTER_BASE_URL: `${s.url}/api/v1`,
    OPENROUTER_API_KEY: 'fake-openrouter-key',
    DEEPSEEK_BASE_URL: s.url,
    DEEPSEEK_API_KEY: 'fake-deepseek-key',
  })
  s.write(`${s.home}/.latigo/settings.json`, JSON.stringify({ providers }))
  const run: typeof s.run = (args, options) => s.run(args, { model, ...options })
  return { ...s, run }
}

describe('OpenRouter', () => {
  const model = `openrouter/${CLAUDE}`

  test('gets its reasoning details back merged, also after a resume, and no other model does', async () => {
    const script = [{ thinking: 'Plan.', calls }, { text: 'done' }, { text: 'ok' }, { text: 'b', breaksPrefix: true }]
    const s = await served(model, script)
    await s.run(TEXT)
    await s.run(AGAIN)
    await s.run(AGAIN, { model: 'openrouter/google/other' })
    const signature = signReasoning(CLAUDE, 'Plan.')
    const plain = { role: 'assistant', content: '', tool_calls: expect.any(Array) }
    const reasoning_details = [{ type: 'reasoning.text', format: 'fake-v1', index: 0, text: 'Plan.', signature }]
    expect(s.requests.slice(1).map((request) => replies(request)[0])).toEqual([
      { ...plain, reasoning_details },
      { ...plain, reasoning_details },
      plain,
    ])
  })

  test('gets blocks back apart, encrypted ones included', async () => {
    const summary = (words: string, index = 0) => ({ type: 'reasoning.summary', summary: words, index })
    const encrypted = (data: string) => ({ type: 'reasoning.encrypted', data, index: 0 })
    const thought = (text: string) => ({ type: 'reasoning.text', text, signature: signReasoning(CLAUDE, text) })
    const apart = [summary('Two.', 1), encrypted('x'), encrypted('y'), thought('A'), thought('B')]
    const deltas = [summary('On'), summary('e.'), ...apart].map((detail) => ({ reasoning_details: [detail] }))
    const s = await served(model, [chatStream([...deltas, { content: 'one' }]), { text: 'two' }])
    expect((await s.run(TEXT)).stdout).toBe('one\n')
    await s.run(AGAIN)
    expect(replies(s.requests[1])[0].reasoning_details).toEqual([summary('One.'), ...apart])
  })

  test.each<[string, string, object | undefined]>([
    ['', '', undefined],
    ['max', '2000', { effort: 'high' }],
    ['', '2000', { max_tokens: 2000 }],
  ])('is asked for --effort %p and MAX_THINKING_TOKENS=%p in its own way', async (effort, tokens, reasoning) => {
    const s = await served(model, [{ text: 'ok' }], { openrouter: { efforts: ['low', 'high'] } })
    await s.run([...TEXT, ...(effort ? ['--effort', effort] : [])], { env: { MAX_THINKING_TOKENS: tokens } })
    expect(s.requests[0]?.body.reasoning).toEqual(reasoning)
    expect(s.requests[0]?.body).not.toHaveProperty('reasoning_effort')
  })

  test("reads the whole of Claude's last request from the cache, and reports what was written", async () => {
    const many = Array.from({ length: 25 }, () => read('missing'))
    const s = await served(model, [{ calls }, { calls: many }, { text: 'done' }])
    const { json } = await s.run(AS_JSON)
    const usages = s.requests.map((request) => request.usage as Usage)
    const sizes = usages.map(({ input, cacheRead, cacheWrite }) => input + cacheRead + cacheWrite)
    expect(usages.map((usage) => usage.cacheRead)).toEqual([0, ...sizes.slice(0, -1)])
    expect(json.usage).toMatchObject({ input_tokens: 0, cache_creation_input_tokens: sizes.at(-1) })
  })

  test('is told of the tools in the history when Claude has none', async () => {
    const s = await served(model, [{ calls }, { text: 'one' }, { text: 'two', breaksPrefix: true }])
    await s.run(TEXT)
    expect((await s.run(['-p', 'go', '--continue', '--tools', ''])).stdout).toBe('two\n')
    expect(s.requests[2]).toMatchObject({ toolNames: ['Bash'], body: { tool_choice: 'none' } })
  })

  const events = (chunk: object): Step => ({
    ...chatStream([]),
    body: `: PROCESSING\n\ndata: ${JSON.stringify(chunk)}\n\n`,
  })
  const error = { code: 429, message: 'Provider returned error' }

  test.each<[string, Step[]]>([
    ['a chunk', [events({ error, choices: [{ delta: {}, finish_reason: 'error' }] })]],
    ['a choice', [events({ choices: [{ delta: {}, finish_reason: 'error', error }] })]],
    ['a whole reply', [{ close: true }, { close: true }, { status: 200, body: JSON.stringify({ error }) }]],
  ])('has an error in %s typed by its code, and retried', async (_, steps) => {
    const s = await served(model, [...steps, { text: 'ok' }])
    const run = await s.run(AS_FRAMES)
    expect(retriesOf(run).at(-1)).toMatchObject({ error: 'rate_limit', error_status: 429 })
    expect(run.frames.at(-1).result).toBe('ok')
  })

  test("has its provider's own words shown", async () => {
    const body = JSON.stringify({ error: { ...error, code: 400, metadata: { raw: 'tools.0: no good' } } })
    const s = await served(model, [{ status: 400, body }])
    expect(onlyComplaint(await s.run(TEXT))).toContain('Provider returned error: tools.0: no good')
  })
})

describe('DeepSeek', () => {
  const model = 'deepseek/deepseek-flash'

  test('gets its reasoning back, and an empty one where there was none or it was not its own', async () => {
    const own = [{ thinking: 'Mine.', calls }, { calls }, { text: 'two' }, { text: 'three' }]
    const s = await served(model, [{ thinking: 'Theirs.', calls }, { text: 'one' }, ...own])
    await s.run(TEXT, { model: 'sonnet' })
    await s.run(AGAIN)
    expect((await s.run(AGAIN)).stdout).toBe('three\n')
    expect(replies(s.requests[5]).map((reply) => reply.reasoning_content)).toEqual(['', '', 'Mine.', '', ''])
  })

  test('has its cache hits counted, and is asked for a level that it has', async () => {
    const script = [{ text: 'ok', usage: { input: 30, cacheRead: 70 } }]
    const s = await served(model, script, { deepseek: { efforts: ['low', 'high', 'max'] } })
    const { json } = await s.run([...AS_JSON, '--effort', 'xhigh'])
    expect(json.usage).toMatchObject({ input_tokens: 30, cache_read_input_tokens: 70 })
    expect(s.requests[0]?.body.reasoning_effort).toBe('high')
  })

  test('is sent nothing that was meant for OpenAI', async () => {
    const s = await served(model, [{ text: 'ok' }])
    const OPENAI_CUSTOM_HEADERS = 'X-Team: private\nAuthorization: Bearer private'
    await s.run(TEXT, { env: { OPENAI_ORG_ID: 'private', OPENAI_PROJECT_ID: 'private', OPENAI_CUSTOM_HEADERS } })
    expect(s.requests[0]?.headers.authorization).toBe('Bearer fake-deepseek-key')
    expect(JSON.stringify(s.requests[0]?.headers)).not.toContain('private')
  })

  test("is not sent the shell's headers for OpenAI when the settings give others", async () => {
    const s = await served(model, [{ text: 'ok' }])
    s.write(`${s.home}/.latigo/settings.json`, JSON.stringify({ env: { OPENAI_CUSTOM_HEADERS: 'X-Other: 1' } }))
    expect((await s.run(TEXT, { env: { OPENAI_CUSTOM_HEADERS: 'X-Team: private' } })).stdout).toBe('ok\n')
    expect(s.requests[0]?.headers).not.toHaveProperty('x-team')
  })
})

describe("Google's Chat endpoint", () => {
  const model = 'google/gemini-4-neon'
  const overChat = { google: { protocol: 'chat' } }

  test('gets each signature back on its call, also after a resume, and a placeholder on a foreign one', async () => {
    const unindexed = calls.map((each) => ({ ...each, index: null }))
    const own = [{ calls: unindexed, stop: 'stop' }, { text: 'two' }, { text: 'three' }]
    const s = await served(model, [{ calls }, { text: 'one' }, ...own], overChat)
    await s.run(TEXT, { model: 'sonnet' })
    await s.run(AGAIN)
    await s.run(AGAIN)
    for (const request of [s.requests[3], s.requests[4]])
      expect(replies(request).flatMap(({ tool_calls = [] }) => tool_calls.map((c: any) => c.extra_content))).toEqual([
        { google: { thought_signature: PLACEHOLDER } },
        undefined,
        signedCall('gemini-4-neon'),
        undefined,
      ])
  })

  test('has an error read from inside its array', async () => {
    const body = JSON.stringify([{ error: { code: 400, message: 'API key not valid.', status: 'INVALID_ARGUMENT' } }])
    const s = await served(model, [{ status: 400, body }], overChat)
    expect(onlyComplaint(await s.run(TEXT))).toContain('400: API key not valid. Check the key in GEMINI_API_KEY')
  })
})

test('a GPT model is told not to reason when it is given tools over Chat', async () => {
  const s = await served('openai/gpt-6-luna', [{ text: 'ok' }])
  await s.run([...TEXT, '--effort', 'high'])
  expect(s.requests[0]?.body.reasoning_effort).toBe('none')
})

// These hosts cannot be reached from a test, so only the encoder is asked.
test.each([
  ['https://api.openai.com/v1', { max_completion_tokens: 9, reasoning_effort: 'low' }],
  ['https://api.deepseek.com', { max_tokens: 9, reasoning_effort: 'low' }],
  ['https://openrouter.ai/api/v1', { max_tokens: 9, reasoning: { effort: 'low' } }],
])('%s keeps its ways under the name openai/', (OPENAI_BASE_URL, expected) => {
  const profile = BUILT_IN.find(({ name }) => name === 'openai') as Profile
  const endpoint = endpointOf(profile, { keySource: '' }, { OPENAI_BASE_URL })
  const encode = requestEncoder({ endpoint, model: { id: 'openai/m', name: 'm' }, effort: 'low' } as Connection)
  const prompt = { system: '', tools: [], messages: [], usedCallIds: new Set<string>(), maxOutput: 9, stream: false }
  expect<object>(encode(prompt)).toEqual({ model: 'm', messages: [], ...expected })
})

describe('call ids that the next provider would refuse', () => {
  const odd = ['fn.read:0', 'fn.read:0', 'x'.repeat(400)].map((id, index) => ({ ...bash(`echo ${index}`), id }))
  const idsIn = (request?: ModelRequest) =>
    [...JSON.stringify(request?.body).matchAll(/"(?:id|tool_use_id|tool_call_id|call_id)":"([^"]*)"/g)].map(
      ([, id]) => id,
    )

  test.each<[ProtocolName, string, RegExp]>([
    ['anthropic', MODELS.anthropic, /^[\w-]{1,64}$/],
    ['gemini', MODELS.gemini, /^[\w-]{1,64}$/],
    ['responses', MODELS.responses, /^[\w-]{1,64}$/],
    ['chat', 'openrouter/mistralai/devstral', /^[a-zA-Z0-9]{9}$/],
  ])('become ones that %s takes, distinct, paired and the same each time', async (protocol, model, accepted) => {
    const next = [{ calls: [bash('true')], breaksPrefix: true }, { text: 'two' }, { text: 'three' }]
    const s = await served(model, [{ calls: odd }, { text: 'one' }, ...next])
    await s.run(TEXT, { model: MODELS.chat })
    await s.run(AGAIN)
    expect((await s.run(AGAIN)).stdout).toBe('three\n')

    const ids = idsIn(s.requests[2])
    expect(s.requests[2]?.protocol).toBe(protocol)
    for (const id of ids) expect(id).toMatch(accepted)
    expect(new Set(ids).size).toBe(3)
    expect(ids.slice(3)).toEqual(ids.slice(0, 3))
    for (const later of s.requests.slice(3)) expect(idsIn(later).slice(0, 6)).toEqual(ids)
  })

  test('return to their own server as they were', async () => {
    const s = await served(MODELS.chat, [{ calls: odd.slice(0, 1) }, { text: 'ok' }])
    await s.run(TEXT)
    expect(idsIn(s.requests[1])).toEqual(['fn.read:0', 'fn.read:0'])
  })
})
