import { expect, test } from 'bun:test'
import type { Step } from '../support/fake/types'
import { scenario } from '../support/scenario'
import { JSON_OUTPUT } from './helpers'

const env = { LATIGO_MAX_OUTPUT_TOKENS: '2000' }
const cut = (...texts: string[]): Step[] => texts.map((text) => ({ text, stop: 'max_tokens' }))

test('a reply that stays cut off is printed as far as it got, and the run fails', async () => {
  const s = await scenario({ script: cut('one ', 'tw', 'o ', 'thr') })
  const run = await s.run(['-p', 'go'], { env })
  expect(run).toMatchObject({ code: 1, stdout: 'one two thr\n', stderr: expect.stringContaining('still cut off') })
})

test.each([
  ['unfinished', cut('o', 'ne', ' t', 'wo'), []],
  ['max_turns', cut('one ', 'two'), ['--max-turns', '2']],
  ['api_error', [...cut('one ', 'two'), { status: 401 }], []],
])('a cut reply that ends in %s is kept in the result', async (terminal_reason, script, args) => {
  const run = await (await scenario({ script })).run(['-p', 'go', ...JSON_OUTPUT, ...args], { env })
  expect(run.json).toMatchObject({ is_error: true, terminal_reason, partial_result: 'one two' })
})
