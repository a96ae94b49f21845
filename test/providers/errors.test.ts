import { describe, expect, test } from 'bun:test'
import { once } from 'node:events'
import { createServer } from 'node:net'
import type { Step } from '../support/fake/types'
import { scenario } from '../support/scenario'
import { adapters, VENDORS } from '../support/vendors'
import { AS_JSON, listen, onlyComplaint, TEXT } from './support'

const NO_RETRIES = { env: { CLAUDE_CODE_MAX_RETRIES: '0' } }

describe.each(adapters)('errors over %s', (protocol) => {
  const { keyVariable, urlVariable, wrongKey, quota, isVague } = VENDORS[protocol]

  test.each<[string, Step, string]>([
    ['a wrong key', { status: 401 }, wrongKey],
    ['an unknown model', { status: 404 }, 'Check the model name'],
    ['a spent quota', ...quota],
    ['a body that is too large', { status: 413 }, 'context window'],
    ['a bad request', { status: 400, message: 'tools.0: not allowed' }, 'answered 400: tools.0: not allowed.'],
    ['a bad request that mentions limits', { status: 400, message: 'rate_limit: no such field' }, 'no such field'],
    ['a message that is no string', { status: 400, body: '{"error":{"message":{"why":"odd"}}}' }, 'odd'],
    ['a bare detail', { status: 422, body: '{"detail":"odd"}' }, 'odd'],
    ['a bad request after a 200', { streamError: { status: 400, message: 'no good' } }, 'no good'],
    ['a wrong key after a 200', { streamError: { status: 401 } }, wrongKey],
    ['a wait of hours', { status: 429, headers: { 'retry-after': '7200' } }, 'a wait of 7200 s'],
  ])('%s gets one message and no second request', async (_, step, complaint) => {
    const s = await scenario({ protocol, script: [step] })
    expect(onlyComplaint(await s.run(TEXT))).toContain(complaint)
    expect(s.requests).toHaveLength(1)
  })

  // Google's SDK throws the failed read, and keeps nothing of the response.
  test.if(protocol !== 'gemini')('a refusal whose body is cut off still counts by its status', async () => {
    const cut = 'HTTP/1.1 401 Unauthorized\r\ncontent-length: 100\r\n\r\n{"error":'
    const server = createServer((socket) => socket.once('data', () => socket.end(cut)).on('error', () => {}))
    const s = await scenario({ protocol })
    const run = await s.run(AS_JSON, { env: { [urlVariable]: `http://127.0.0.1:${await listen(server)}` } })
    expect(run.json).toMatchObject({ is_error: true, api_error_status: 401 })
  })

  test('an overflow names the window', async () => {
    const s = await scenario({ protocol, server: { window: 100 } })
    const named = isVague ? /does not fit/ : /window of 100 tokens is too small.*the system prompt and tools/
    expect(onlyComplaint(await s.run(TEXT))).toMatch(named)
  })

  test('a refused output cap names the variable that lowers it', async () => {
    const s = await scenario({ protocol, server: { maxOutput: 4096 }, script: [{ text: 'ok' }] })
    expect(onlyComplaint(await s.run(TEXT))).toContain('LATIGO_MAX_OUTPUT_TOKENS')
    expect((await s.run(TEXT, { env: { LATIGO_MAX_OUTPUT_TOKENS: '4096' } })).stdout).toBe('ok\n')
  })

  test.if(!!keyVariable)('a key that the server echoes is neither shown nor logged', async () => {
    const key = 'sk-a-long-dummy-key'
    const s = await scenario({ protocol, script: [{ status: 401, message: `Incorrect key ${key}` }] })
    expect(onlyComplaint(await s.run(TEXT, { env: { [keyVariable]: key } }))).toContain('Incorrect key [key]')
    expect(JSON.stringify(s.logEntries())).not.toContain(key)
  })

  const PAGE = '<html><head><style>h1 { color: red }</style></head>\n<body><h1>Bad Gateway</h1></body></html>'

  test("a proxy's web page is reduced to its words", async () => {
    const s = await scenario({ protocol, script: [{ status: 502, body: PAGE }] })
    expect(onlyComplaint(await s.run(TEXT, NO_RETRIES))).toEndWith('answered 502: Bad Gateway.\n')
  })

  test('a web page in place of a reply soon points at the base URL', async () => {
    const s = await scenario({ protocol, script: [{ status: 200, body: PAGE, repeat: true }] })
    const { json } = await s.run(AS_JSON)
    expect(json).toMatchObject({ is_error: true, result: expect.stringMatching(/Bad Gateway.*_BASE_URL/) })
    expect(s.requests).toHaveLength(3)
  })

  test('an error sent as a 200 is shown in its own words', async () => {
    const body = '{"error":{"type":"invalid_request_error","message":"no good"}}'
    const s = await scenario({ protocol, script: [{ status: 200, body, repeat: true }] })
    expect((await s.run(AS_JSON)).json).toMatchObject({ is_error: true, result: expect.stringContaining(': no good.') })
    expect(s.requests).toHaveLength(3)
  })

  test('a closed port is named, after only a few tries', async () => {
    const s = await scenario({ protocol })
    const closed = createServer()
    const host = `127.0.0.1:${await listen(closed)}`
    await once(closed.close(), 'close')
    const run = await s.run(TEXT, { env: { [urlVariable]: `http://${host}` } })
    const lines = run.stderr.trimEnd().split('\n')
    expect(run.code).toBe(1)
    expect(lines).toHaveLength(3)
    expect(lines[2]).toMatch(new RegExp(`${host}.*nothing answers.*${urlVariable}`))
  })

  test('scripts get the status, and the prompt is kept for the next try', async () => {
    const s = await scenario({ protocol, script: [{ status: 401 }, { text: 'ok' }] })
    const failed = await s.run(['-p', 'my precious prompt', '--output-format', 'json'])
    expect(failed).toMatchObject({ code: 1, json: { is_error: true, api_error_status: 401 } })
    expect((await s.run([...TEXT, '--continue'])).stdout).toBe('ok\n')
    expect(s.requests[1]?.text).toContain('my precious prompt')
  })
})
