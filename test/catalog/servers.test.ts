import { describe, expect, test } from 'bun:test'
import type { Waiting } from '../../src/core/model'
import { endpointOf } from '../../src/providers/endpoint'
import { describeModel } from '../../src/providers/live'
import { BUILT_IN } from '../../src/providers/profiles'
import { answering, anthropicAt, claudeEntry, list, ollama, openRouterAt, routerEntry, serve, world } from './support'

const asOpenAi = (url: string) => ({ OPENAI_BASE_URL: `${url}/v1` })

function endpointAt(name: string, baseUrl: string) {
  const profile = { ...BUILT_IN.find((each) => each.name === name)!, baseUrl }
  return endpointOf(profile, { apiKey: 'secret-key', keySource: 'a test' }, {})
}

describe('Ollama', () => {
  const env = (url: string) => ({ OLLAMA_BASE_URL: url, ...asOpenAi(url), ...anthropicAt(url) })

  test.each(['ollama/qwen3', 'openai/qwen3', 'anthropic/qwen3:latest'])('%s has the loaded window', async (model) => {
    const w = await world({ routes: ollama({ 'qwen3:latest': {} }), env })
    expect((await w.session(model)).window).toBe(40_000)
  })

  test("another client's window is not taken for the one that a request gets", async () => {
    const w = await world({ routes: ollama({ 'qwen3:8b': {} }, { 'qwen3:8b': 131_072 }), env })
    expect((await w.session('ollama/qwen3:8b')).window).toBe(40_000)
  })

  test('loading is announced once, and only done for a caller that can wait', async () => {
    const w = await world({ routes: ollama({ 'qwen3:8b': {} }) })
    const [endpoint, news] = [endpointAt('ollama', w.url), [] as Waiting[]]
    expect(await describeModel(endpoint, 'qwen3:8b', w.home)).not.toHaveProperty('window')
    for (const _ of [1, 2])
      expect((await describeModel(endpoint, 'qwen3:8b', w.home, (each) => news.push(each)))?.window).toBe(40_000)
    expect(news).toEqual([{ kind: 'waiting', what: `Loading qwen3:8b on ${new URL(w.url).host}` }])
  })

  test('a list loads nothing, and tells what each model can do', async () => {
    const library = {
      'loaded:1': { capabilities: ['completion', 'tools', 'vision', 'thinking'] },
      'plain:1': { capabilities: ['completion'] },
      'sized:1': { parameters: 'stop "x"\nnum_ctx                        16384' },
      'far:cloud': { remote_host: 'https://ollama.com:443' },
      'old:1': { capabilities: undefined },
      'minilm:1': { capabilities: ['embedding'] },
    }
    const w = await world({ routes: ollama(library, { 'loaded:1': 4096 }), env: (url) => ({ OLLAMA_BASE_URL: url }) })
    expect((await w.provider('ollama')).models).toMatchObject([
      { id: 'ollama/loaded:1', window: 4096, images: true, tool_calls: 'native', efforts: null },
      { id: 'ollama/plain:1', window: null, images: false, tool_calls: 'text', efforts: [] },
      { id: 'ollama/sized:1', window: 16_384 },
      { id: 'ollama/far:cloud', window: 262_144 },
      { id: 'ollama/old:1', window: null, images: null, tool_calls: 'native' },
    ])
    expect(w.paths()).not.toContain('/api/generate')
  })
})

describe('llama.cpp', () => {
  const env = (url: string) => ({ LLAMACPP_BASE_URL: url, ...asOpenAi(url) })
  const entry = (meta: object) => ({ id: 'm.gguf', owned_by: 'llamacpp', meta: { n_ctx_train: 131_072, ...meta } })
  const props = { default_generation_settings: { n_ctx: 45_000 } }

  test.each<[string, Record<string, object>, number | null]>([
    ['/props', { '/v1/models': list(entry({})), '/props': props }, 45_000],
    ['meta.n_ctx', { '/v1/models': list(entry({ n_ctx: 46_000 })) }, 46_000],
    ['nothing, sooner than n_ctx_train', { '/v1/models': list(entry({})) }, null],
  ])('its one model, by any name, has its window from %s', async (_, routes, window) => {
    const w = await world({ routes, env })
    for (const model of ['llamacpp/any', 'openai/any']) expect((await w.session(model)).window).toBe(window)
  })

  test('a template without tools gets them as text', async () => {
    const said = { ...props, modalities: { vision: true }, chat_template_caps: { supports_tools: false } }
    const w = await world({ routes: { '/v1/models': list(entry({})), '/props': said }, env })
    expect((await w.provider('llamacpp')).models).toMatchObject([{ window: 45_000, images: true, tool_calls: 'text' }])
  })

  test('a router loads a model for a session, and not for a list', async () => {
    const idle = { id: 'idle', owned_by: 'llamacpp', status: { value: 'unloaded' } }
    const w = await world({ routes: { '/v1/models': list(idle), '/props': props }, env })
    expect((await w.provider('llamacpp')).models).toMatchObject([{ id: 'llamacpp/idle', window: null }])
    expect(w.paths()).not.toContain('/props')
    expect((await w.session('llamacpp/idle')).window).toBe(45_000)
  })
})

describe('LM Studio', () => {
  const env = (url: string) => ({ LMSTUDIO_BASE_URL: url, ...asOpenAi(url) })
  const idle = { id: 'google/gemma', type: 'vlm', state: 'not-loaded', max_context_length: 262_144 }
  const loaded = { ...idle, state: 'loaded', loaded_context_length: 48_000 }

  test.each(['lmstudio', 'openai'])('%s/NAME has the loaded window', async (provider) => {
    const routes = {
      '/v1/models': list({ id: idle.id, owned_by: 'organization_owner' }),
      '/api/v0/models': list(loaded),
    }
    const w = await world({ routes, env })
    expect((await w.session(`${provider}/google/gemma`)).window).toBe(48_000)
  })

  test('a model is loaded by a request for one token, and not for a list', async () => {
    const embedder = { id: 'nomic', type: 'embeddings' }
    const models = (): object => list(w.requests.length > 0 ? loaded : idle, embedder)
    const w = await world({ routes: { '/api/v0/models': models }, env })
    expect((await w.provider('lmstudio')).models).toMatchObject([{ window: null, images: true }])
    w.script([{ text: 'H' }])
    expect((await describeModel(endpointAt('lmstudio', w.url), idle.id, w.home, () => {}))?.window).toBe(48_000)
    expect(w.requests[0]?.body.max_tokens).toBe(1)
  })
})

test.each(['max_model_len', 'context_length', 'context_window', 'loaded_context_length'])(
  'any list with %s gives the window',
  async (field) => {
    const routes = { '/v1/models': list({ id: 'other', [field]: 99_000 }, { id: 'Qwen/Qwen3', [field]: 52_000 }) }
    const w = await world({ routes, env: (url) => ({ VLLM_BASE_URL: url, ...asOpenAi(url) }) })
    for (const model of ['vllm/Qwen/Qwen3', 'openai/Qwen/Qwen3']) expect((await w.session(model)).window).toBe(52_000)
  },
)

test('OpenRouter gives windows, caps, prices and abilities', async () => {
  const bare = { supported_parameters: ['max_tokens'], architecture: { input_modalities: ['text'] } }
  const routed = { pricing: { prompt: '-1', completion: '-1' }, top_provider: { max_completion_tokens: null } }
  const routes = {
    '/api/v1/models': list(routerEntry('a/b'), routerEntry('a/bare', bare), routerEntry('auto', routed)),
  }
  const w = await world({ routes, env: openRouterAt })
  const prices = { input: 0.3, output: 1.2, cache_read: 0.03, cache_write: 0.3 }
  expect((await w.provider('openrouter')).models).toMatchObject([
    { id: 'openrouter/a/b', window: 163_840, max_output: 16_384, prices, images: true, tool_calls: 'native' },
    { images: false, tool_calls: 'text', efforts: [] },
    { prices: null, max_output: null },
  ])
  expect((await w.session('openrouter/a/b:nitro')).window).toBe(163_840)
})

test("Anthropic's list decides how a new model is asked to think", async () => {
  const [yes, no] = [{ supported: true }, { supported: false }]
  const capabilities = {
    thinking: { supported: true, types: { adaptive: yes, enabled: no } },
    effort: { supported: true, low: yes, medium: yes, high: yes, xhigh: null, max: no },
  }
  const routes = { '/v1/models': list(claudeEntry('claude-next', 500_000, { capabilities })) }
  const w = await world({ routes, env: anthropicAt, settings: () => ({ effortLevel: 'max' }) })
  expect(await w.session('claude-next')).toMatchObject({ window: 500_000, cap: 20_000 })
  expect(w.requests[0]?.body).toMatchObject({ thinking: { type: 'adaptive' }, output_config: { effort: 'high' } })
  expect(w.lookUps[0]?.headers).toMatchObject({ 'x-api-key': 'anthropic-key', 'anthropic-version': expect.any(String) })
})

test("Gemini's list gives the limits of the models that generate", async () => {
  const limits = { inputTokenLimit: 500_000, outputTokenLimit: 9000 }
  const models = [
    { name: 'models/gemini-4-neon', ...limits, supportedGenerationMethods: ['generateContent'] },
    { name: 'models/veo', ...limits, supportedGenerationMethods: ['predictLongRunning'] },
  ]
  const env = (url: string) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: 'gemini-key' })
  const w = await world({ routes: { '/v1/models': { models } }, env })
  expect((await w.provider('google')).models).toMatchObject([
    { id: 'google/gemini-4-neon', window: 500_000, max_output: 9000, prices: { input: 3 } },
  ])
  expect(w.lookUps[0]?.headers['x-goog-api-key']).toBe('gemini-key')
})

test.each([
  ['anthropic', '/v1', list(claudeEntry('m', 500_000))],
  ['gemini', '/v1beta', { models: [{ name: 'models/m', inputTokenLimit: 500_000 }] }],
])('a server that speaks %s at an address ending in %s has its list read there', async (protocol, version, models) => {
  const settings = (url: string) => ({ providers: { own: { protocol, baseUrl: url + version } } })
  const w = await world({ routes: { [`${version}/models`]: models }, settings })
  expect((await w.provider('own')).models).toMatchObject([{ id: 'own/m', window: 500_000 }])
})

describe('a server that misbehaves', () => {
  const wrong = { context_length: '8k', max_model_len: -1, meta: 3, pricing: { prompt: 'x' }, supported_parameters: 1 }
  const entries = [null, 7, { id: {} }, { id: 'm', name: 'm', ...wrong }]
  const JUNK = ['<html>', 'null', '[]', '{"data":7,"models":"x"}', JSON.stringify({ data: entries, models: entries })]

  test.each(['ollama', 'llamacpp', 'lmstudio', 'vllm', 'openrouter', 'anthropic', 'google'])(
    'teaches nothing as %s',
    async (name) => {
      const { home } = await world()
      for (const body of JUNK) {
        const endpoint = endpointAt(name, await answering(200, body))
        expect((await describeModel(endpoint, 'm', home, () => {})) ?? {}).toEqual({})
      }
    },
  )

  test('does not hold up a session for good', async () => {
    const w = await world({ routes: { '/v1/models': () => new Promise(() => {}) }, env: asOpenAi })
    expect((await w.session('openai/m')).window).toBeNull()
  })

  test('is not read past a limit', async () => {
    const w = await world()
    const VLLM_BASE_URL = await answering(200, JSON.stringify(list({ id: 'm', padding: 'x'.repeat(11_000_000) })))
    expect((await w.provider('vllm', { VLLM_BASE_URL })).message).toContain('sent more than')
  })

  test('cannot send the key on to another address', async () => {
    const w = await world({ routes: { '/v1/models': list(claudeEntry('m', 50_000)) } })
    const url = await serve((_, response) => void response.writeHead(307, { location: `${w.url}/v1/models` }).end())
    expect(await describeModel(endpointAt('anthropic', url), 'm', w.home)).toBeUndefined()
    expect(w.lookUps).toEqual([])
  })
})
