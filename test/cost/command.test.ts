import { expect, test } from 'bun:test'
import { LONG, MINUTE, SUMMARY, session } from './helpers'

const costing = (dollars: number) => ({ output: dollars * 100_000 })
const rowsOf = (text: string) => text.split('\n').map((line) => line.trim().replace(/ {2,}/g, '|'))

test('/cost adds up every run by turn, model and side call, rewound turns included', async () => {
  const s = await session()
  await s.say('first', [{ text: 'ok', usage: { ...costing(1), input: 10, cacheRead: 30, cacheWrite: 60 } }])
  await s.say('regretted', [{ text: 'ok', usage: costing(2) }])
  await s.run(['undo', '--yes'], { model: false })
  const cut = { text: 'cut', stop: 'max_tokens', usage: { output: 10 }, breaksPrefix: true }
  await s.say('third', [cut, { text: 'ok', usage: { output: 100 } }], ['--model', 'opus'])
  await s.say('/compact', [{ ...SUMMARY, usage: costing(4) }])

  const { result } = await s.say('/cost', [])
  expect(rowsOf(result)).toEqual([
    'Total: $7.00, in 5 requests.',
    '',
    'Cost|Requests|Input|Cache read|Cache write|Output|Turn',
    '$1.00|1|10|30|60|100,000|1. first',
    '$2.00|1|0|0|0|200,000|2. regretted (rewound)',
    '$0.0022|2|0|0|0|110|3. third',
    '$4.00|1|0|0|0|400,000|(between turns)',
    '',
    'Cost|Requests|Input|Cache read|Cache write|Output|Model',
    '$7.00|3|10|30|60|700,000|anthropic/claude-sonnet-5-6',
    '$0.0022|2|0|0|0|110|anthropic/claude-opus-5-6',
    '',
    'Cost|Requests|Input|Cache read|Cache write|Output|Side call',
    '$4.00|1|0|0|0|400,000|compaction',
    '$0.0002|1|0|0|0|10|discarded replies',
    '',
    'Cache: 30% of the input was read from it, with no misses.',
  ])
  expect((await s.say('/usage', [])).result).toBe(result)
})

test('/cost lists each miss under its turn', async () => {
  const s = await session()
  await s.say(LONG)
  s.wait(6 * MINUTE)
  await s.say('later')
  await s.say('elsewhere', [{ text: 'ok' }], ['--model', 'opus'])
  expect((await s.say('/cost', [])).result).toMatch(
    /with 2 misses\.\n {2}Turn 2: the cache had expired \(.* extra\)\n {2}Turn 3: the model was switched \(.* extra\)$/,
  )
})

test('an unknown price is never shown as zero', async () => {
  const s = await session({ protocol: 'chat' })
  await s.say('one')
  const { result } = await s.say('/cost', [])
  expect(result).toStartWith('Total: unknown, in 1 request. The prices of openai/fake-model are unknown.')
  expect(result).not.toContain('$')
  await s.say('two', [{ text: 'ok', usage: costing(1) }], ['--model', 'sonnet'], { env: s.envFor('anthropic') })
  expect((await s.say('/cost', [])).result).toStartWith('Total: $1.00 + unknown, in 2 requests.')
})

test('/cost needs no stored log', async () => {
  const s = await session({ script: [{ text: 'ok', usage: costing(3) }] })
  const stdin = ['/cost', 'go', '/cost', '/cost all']
    .map((content) => `${JSON.stringify({ type: 'user', message: { role: 'user', content } })}\n`)
    .join('')
  const formats = ['--input-format', 'stream-json', '--output-format', 'stream-json', '--verbose']
  const { frames } = await s.run(['-p', '--no-session-persistence', ...formats], { stdin })
  expect(frames.filter(({ type }) => type === 'result').map((frame) => frame.result ?? frame.errors[0])).toEqual([
    'Nothing has been spent in this session. For others, add --continue, or see: latigo usage',
    'ok',
    expect.stringContaining('Total: $3.00, in 1 request.'),
    expect.stringContaining('/cost takes no argument'),
  ])
})
