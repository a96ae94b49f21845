import { describe, expect, test } from 'bun:test'
import { call } from '../support/scenario'
import { LONG, MINUTE, SUMMARY, session } from './helpers'

const OK = { text: 'ok' }
const ANEW = { text: 'ok', breaksPrefix: true }
const HOUR_CACHE = ['--settings', '{"promptCacheTtl":"1h"}']
const look = call('Glob', { pattern: '*' })

const causes = (result: any) => result.cache_misses.map((miss: any) => miss.cause)

async function warm(args: string[] = []) {
  const s = await session()
  expect(causes(await s.say(LONG, [{ text: LONG }], args))).toEqual([])
  expect(causes(await s.say('more', [OK], args))).toEqual([])
  return s
}

describe('a miss is named', () => {
  test('expiry: in the result and the log, with its tokens and what a hit would have saved', async () => {
    const s = await warm()
    s.wait(6 * MINUTE)
    const { cache_misses } = await s.say('again')
    const tokens = s.requests[1].usage.cacheRead + s.requests[1].usage.cacheWrite
    const cost = expect.closeTo((tokens * (2.5 - 0.1)) / 1e6, 9)
    expect(cache_misses).toEqual([{ cause: 'expiry', tokens, cost_usd: cost }])
    const logged = s.logEntries().findLast((entry) => entry.kind === 'assistant')
    expect(logged.cacheMiss).toEqual({ cause: 'expiry', tokens, cost })
    expect(causes(await s.say('and again'))).toEqual([])
  })

  test('on stderr, with --verbose only', async () => {
    const s = await warm()
    s.script([OK, OK])
    s.wait(6 * MINUTE)
    expect((await s.run(['-p', 'again', '-c'])).stderr).toBe('')
    s.wait(6 * MINUTE)
    const { stderr } = await s.run(['-p', 'again', '-c', '--verbose'])
    expect(stderr).toMatch(/Cache miss: the cache had expired \([\d,]+ tokens, \$0\.\d+ extra\)/)
  })

  test.each([
    ['model_switch', ['--model', 'opus'], {}],
    ['new_prefix', ['--tools', 'Read'], {}],
    ['new_prefix', ['--append-system-prompt', 'Be brief.'], {}],
    ['reasoning', ['--effort', 'low'], {}],
    ['reasoning', [], { MAX_THINKING_TOKENS: '0' }],
  ])('%s, after %j %j', async (cause, args, env) => {
    const s = await warm()
    expect(causes(await s.say('again', [ANEW], args, { env }))).toEqual([cause])
  })

  test('a fallback, and then expiry when that model is chosen', async () => {
    const s = await warm()
    expect(causes(await s.say('again', [{ status: 404 }, OK], ['--fallback-model', 'opus']))).toEqual(['fallback'])
    s.wait(6 * MINUTE)
    expect(causes(await s.say('again', [OK], ['--model', 'opus']))).toEqual(['expiry'])
  })

  test('a compaction, whose own request reads the cache', async () => {
    const s = await warm()
    expect(causes(await s.say('/compact', [SUMMARY]))).toEqual([])
    const [last, summary] = s.requests.slice(-2).map((request) => request.usage)
    expect(summary.cacheRead).toBe(last.cacheRead + last.cacheWrite)
    expect(causes(await s.say('again', [ANEW]))).toEqual(['compaction'])
  })

  test('a summary that was asked for too late', async () => {
    const s = await warm()
    s.wait(6 * MINUTE)
    expect(causes(await s.say('/compact', [SUMMARY]))).toEqual(['expiry'])
  })

  test('a drop', async () => {
    const s = await warm()
    const listed = (await s.say('/context', [])).result
    await s.say(`/context drop ${/(\d+) .*your message/.exec(listed)?.[1]}`, [])
    expect(causes(await s.say('again', [ANEW]))).toEqual(['compaction'])
  })

  test('a repair', async () => {
    const s = await session()
    await s.say('one', [{ thinking: 'hm', text: LONG }])
    await s.say('two')
    const refusal = { status: 400, message: 'thinking block is bound to a different conversation' }
    expect(causes(await s.say('three', [refusal, ANEW]))).toEqual(['repair'])
  })

  test('a rewind, only if that point has left the cache', async () => {
    const s = await warm()
    expect((await s.run(['undo', '--yes'], { model: false })).code).toBe(0)
    expect(causes(await s.say(LONG, [ANEW]))).toEqual([])
    s.wait(4 * MINUTE)
    await s.say('keeps only the newest prefixes warm')
    s.wait(4 * MINUTE)
    await s.say('so does this')
    for (let turn = 0; turn < 3; turn++) await s.run(['undo', '--yes'], { model: false })
    expect(causes(await s.say('another way', [ANEW]))).toEqual(['rewind'])
  })

  test('on the reply that paid for it, though that was discarded', async () => {
    const s = await warm()
    s.wait(6 * MINUTE)
    expect(causes(await s.say('again', [{ text: 'cut', stop: 'max_tokens' }, OK]))).toEqual(['expiry'])
    expect(s.logEntries().find((entry) => entry.cacheMiss).kind).toBe('usage')
  })

  test('as unexplained, at an unknown cost, when a server with no prices forgets twice', async () => {
    const s = await session({ protocol: 'chat' })
    const counts = [{ input: 5000 }, { input: 100, cacheRead: 5000 }, { input: 5200 }, { input: 5300 }]
    const { cache_misses } = await s.say('go', [
      ...counts.map((usage) => ({ calls: [look], usage })),
      { ...OK, usage: { input: 200, cacheRead: 5248 } },
    ])
    expect(cache_misses).toEqual([5100, 5200].map((tokens) => ({ cause: 'unexplained', tokens, cost_usd: null })))
  })
})

describe('no miss', () => {
  test('from a server that never reports its cache', async () => {
    const s = await session({ protocol: 'chat' })
    const usage = { input: 9000 }
    await s.say('go', [{ ...OK, usage }])
    s.wait(6 * MINUTE)
    expect(
      causes(
        await s.say('go', [
          { calls: [look], usage },
          { ...OK, usage },
        ]),
      ),
    ).toEqual([])
  })

  test('for a prompt too short to be cached', async () => {
    const s = await warm()
    await s.say('/clear', [])
    expect(causes(await s.say('hello', [{ ...ANEW, usage: { input: 900 } }]))).toEqual([])
  })
})

describe('the one-hour cache', () => {
  const marksIn = (body: object) => new Set(JSON.stringify(body).match(/"cache_control":\{[^}]*\}/g))

  test.each([
    [[], {}, '', 2.5],
    [HOUR_CACHE, {}, ',"ttl":"1h"', 4],
    [[], { ENABLE_PROMPT_CACHING_1H: '1' }, ',"ttl":"1h"', 4],
  ])('%j %j sets every mark and the price of a write', async (args, env, ttl, price) => {
    const s = await session()
    const result = await s.say('go', [{ ...OK, usage: { cacheWrite: 1e6 } }], args, { env })
    expect(marksIn(s.requests[0].body)).toEqual(new Set([`"cache_control":{"type":"ephemeral"${ttl}}`]))
    expect(result.total_cost_usd).toBe(price)
  })

  test('outlasts half an hour, and is not blamed for a miss within it', async () => {
    const s = await warm(HOUR_CACHE)
    s.wait(30 * MINUTE)
    expect(causes(await s.say('again', [OK], HOUR_CACHE))).toEqual([])
    s.wait(30 * MINUTE)
    const forgotten = { ...OK, usage: { cacheWrite: 9000 } }
    expect(causes(await s.say('again', [forgotten], HOUR_CACHE))).toEqual(['unexplained'])
    s.wait(61 * MINUTE)
    expect(causes(await s.say('again', [OK], HOUR_CACHE))).toEqual(['expiry'])
  })

  test('does not lengthen the life of what was written before it was chosen', async () => {
    const s = await warm()
    s.wait(6 * MINUTE)
    expect(causes(await s.say('again', [OK], HOUR_CACHE))).toEqual(['expiry'])
  })

  test('another length is named as wrong', async () => {
    const s = await session()
    const run = await s.run(['config', 'set', 'promptCacheTtl', '2h'], { model: false })
    expect([run.code, run.stderr]).toEqual([1, expect.stringContaining('promptCacheTtl')])
  })
})
