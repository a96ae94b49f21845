import { describe, expect, test } from 'bun:test'
import type { Step } from '../support/fake/types'
import { scenario } from '../support/scenario'
import { AS_JSON, bash, onlyComplaint, TEXT } from './support'

const thrice = (step: Step) => [step, step, step]

describe.each([
  ['anthropic', 'chat', 'openai/spare', 'spare'],
  ['chat', 'anthropic', 'opus', 'claude-opus-5-6'],
] as const)('falling back from %s to %s', (protocol, other, spare, spareName) => {
  const fallback = ['--fallback-model', spare]

  test.each<[string, Step[]]>([
    ['a rate limit', thrice({ status: 429 })],
    ['an outage', thrice({ status: 503 })],
    ['a long wait', [{ status: 429, headers: { 'retry-after': '60' } }]],
    ['an unknown model', [{ status: 404 }]],
  ])('%s hands over the history for the rest of the turn, and says so', async (_, failures) => {
    const first = { thinking: 'Private.', calls: [bash('echo first'), bash('echo second')] }
    const s = await scenario({ protocol, script: [first, ...failures, { calls: [bash('true')] }, { text: 'ok' }] })
    const run = await s.run([...TEXT, ...fallback], { env: s.envFor(other) })
    expect(run.stdout).toBe('ok\n')
    expect(run.stderr.match(new RegExp(`Falling back from \\S+ to \\S+${spareName}`, 'g'))).toHaveLength(1)
    expect(s.requests.slice(-2)).toMatchObject([
      { protocol: other, body: { model: spareName }, results: [{ text: 'first' }, { text: 'second' }] },
      { protocol: other },
    ])
    expect(JSON.stringify(s.requests.at(-1)?.body)).not.toContain('Private.')
  })

  test('a bad request does not', async () => {
    const s = await scenario({ protocol, script: [{ status: 400, message: 'no good' }] })
    expect(onlyComplaint(await s.run([...TEXT, ...fallback], { env: s.envFor(other) }))).toContain('no good')
  })
})

test('fallbacks are tried in order, each is charged its own prices, and the next turn starts afresh', async () => {
  const usage = { output: 1_000_000 }
  const s = await scenario({
    script: [{ calls: [bash('true')], usage }, { status: 404 }, { status: 404 }, { text: 'ok', usage }, { text: 'b' }],
  })
  const { json } = await s.run([...AS_JSON, '--fallback-model', 'fable,opus'])
  expect(json.total_cost_usd).toBe(30)
  expect(json.modelUsage).toMatchObject({ 'claude-sonnet-5-6': { costUSD: 10 }, 'claude-opus-5-6': { costUSD: 20 } })
  await s.run([...TEXT, '--continue'], { model: false })
  const families = s.requests.map((request) => request.body.model.split('-')[1])
  expect(families).toEqual(['sonnet', 'sonnet', 'fable', 'opus', 'sonnet'])
})

test("a fallback's bad request is not mistaken for a refusal of the higher cap", async () => {
  const script = [{ text: 'cut', stop: 'max_tokens' }, { status: 404 }, { status: 400, message: 'no good' }]
  const s = await scenario({ script })
  const { json } = await s.run([...AS_JSON, '--fallback-model', 'opus'])
  expect(json).toMatchObject({ is_error: true, result: expect.stringContaining('no good') })
})

test('a fallback without a key is reported before any work is done', async () => {
  const s = await scenario({ protocol: 'chat' })
  const run = await s.run([...TEXT, '--fallback-model', 'opus'], { env: { ANTHROPIC_BASE_URL: s.url } })
  expect(run).toMatchObject({ code: 1, stderr: expect.stringContaining('ANTHROPIC_API_KEY is not set') })
})
