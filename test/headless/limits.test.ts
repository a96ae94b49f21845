import { expect, test } from 'bun:test'
import { call, scenario } from '../support/scenario'
import { expectRefusal, JSON_OUTPUT } from './helpers'

const files = { 'a.txt': 'alpha\n' }
const calls = [call('Read', { file_path: 'a.txt' })]
/** One cent, at the test model's prices. */
const usage = { output: 1000 }

test('--max-turns stops after that many replies, and the session goes on from their results', async () => {
  const s = await scenario({ files, script: [{ calls }, { text: 'alpha' }] })
  const run = await s.run(['-p', 'go', '--max-turns', '1', ...JSON_OUTPUT])
  expect(run.code).toBe(1)
  expect(run.json).toMatchObject({
    subtype: 'error_max_turns',
    is_error: true,
    terminal_reason: 'max_turns',
    num_turns: 2,
    errors: [expect.stringContaining('--max-turns 1')],
  })
  expect(run.json).not.toHaveProperty('result')

  expect(await s.run(['-p', 'go on', '-c', '--max-turns', '1'])).toMatchObject({ code: 0, stdout: 'alpha\n' })
  expect(s.requests[1]?.results).toMatchObject([{ text: '1\talpha', isError: false }])
})

test('in text mode, a limit is reported on stdout', async () => {
  const s = await scenario({ files, script: [{ calls }] })
  const run = await s.run(['-p', 'go', '--max-turns=1'])
  expect(run).toMatchObject({ code: 1, stdout: expect.stringMatching(/^Error: .*--max-turns 1/), stderr: '' })
})

test('--max-budget-usd stops before the first request past the budget', async () => {
  const s = await scenario({ files, script: [{ calls, usage, repeat: true }] })
  const run = await s.run(['-p', 'go', '--max-budget-usd', '0.025', ...JSON_OUTPUT])
  expect(run.code).toBe(1)
  expect(run.json).toMatchObject({ subtype: 'error_max_budget_usd', terminal_reason: 'budget_exhausted' })
  expect(run.json.total_cost_usd).toBeCloseTo(0.03, 9)
  expect(s.requests).toHaveLength(3)
})

test('--max-budget-usd is refused for a model with no known price', async () => {
  const s = await scenario({ protocol: 'chat' })
  expectRefusal(await s.run(['-p', 'go', '--max-budget-usd', '1']), '--max-budget-tokens')
})

test('--max-budget-usd still binds a priced model after an unpriced one has answered', async () => {
  const s = await scenario({
    files,
    script: [{ calls, usage }, { status: 404 }, { calls, usage, repeat: true, breaksPrefix: true }],
  })
  const models = ['--model', 'anthropic/unpriced', '--fallback-model', 'claude-sonnet-5-6']
  const run = await s.run(['-p', 'go', ...models, '--max-budget-usd', '0.015', '--max-budget-tokens', '9000'])
  expect(run.stdout).toContain('budget of $0.015')
  expect(s.requests).toHaveLength(4)
})

test('--max-budget-tokens counts cached tokens too', async () => {
  const step = { calls, usage: { input: 10, output: 10, cacheRead: 80 }, repeat: true }
  const s = await scenario({ protocol: 'chat', files, script: [step] })
  const run = await s.run(['-p', 'go', '--max-budget-tokens', '150', ...JSON_OUTPUT])
  expect(run.code).toBe(1)
  expect(run.json).toMatchObject({ terminal_reason: 'budget_exhausted', errors: [expect.stringContaining('used 200')] })
  expect(s.requests).toHaveLength(2)
})
