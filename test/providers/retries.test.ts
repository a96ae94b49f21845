import { describe, expect, test } from 'bun:test'
import type { Step } from '../support/fake/types'
import { scenario } from '../support/scenario'
import { adapters } from '../support/vendors'
import { AS_FRAMES, retriesOf, TEXT } from './support'

describe.each(adapters)('retries over %s', (protocol) => {
  test('passing failures are retried unchanged, and each is announced', async () => {
    const failures: Step[] = [{ status: 429 }, { status: 529 }, { status: 502, body: '<html>' }, { streamError: true }]
    const s = await scenario({ protocol, script: [...failures, { text: 'ok' }] })
    const run = await s.run(AS_FRAMES)
    expect(run.frames.at(-1)).toMatchObject({ is_error: false, result: 'ok', num_turns: 1 })
    expect(retriesOf(run)).toMatchObject([
      { attempt: 1, max_retries: 8, error_status: 429, error: 'rate_limit' },
      { attempt: 2, error_status: 529, error: 'overloaded' },
      { attempt: 3, error_status: 502, error: 'server_error' },
      {
        attempt: 4,
        error_status: protocol === 'gemini' ? 503 : null,
        error: protocol === 'gemini' ? 'server_error' : 'overloaded',
      },
    ])
    expect(run.stderr).toMatch(/answered 429.* Retry 1 of 8 in \d+ ms/)
    expect(run.stderr.trimEnd().split('\n')).toHaveLength(4)
    expect(s.requests[4]?.body).toEqual(s.requests[0]?.body)
  })

  test('the wait grows, and the retries end', async () => {
    const s = await scenario({ protocol, script: [{ status: 503, repeat: true }] })
    const run = await s.run(AS_FRAMES, { env: { CLAUDE_CODE_MAX_RETRIES: '3', LATIGO_RETRY_BASE_MS: '8' } })
    expect(retriesOf(run)).toHaveLength(3)
    for (const [index, { retry_delay_ms }] of retriesOf(run).entries())
      expect(retry_delay_ms / 2 ** index).toBeWithin(6, 8.1)
    expect(run.code).toBe(1)
    expect(s.requests).toHaveLength(4)
  })

  test.each<[string, () => Record<string, string>, number]>([
    ['seconds', () => ({ 'retry-after': '120' }), 120_000],
    ['milliseconds', () => ({ 'retry-after-ms': '90500', 'retry-after': '91' }), 90_500],
    ['a date', () => ({ 'retry-after': new Date(Date.now() + 300_000).toUTCString() }), expect.closeTo(300_000, -5)],
  ])('a wait given in %s is taken, and can be interrupted', async (_, headers, retry_delay_ms) => {
    const s = await scenario({ protocol, script: [() => ({ status: 429, headers: headers() })] })
    const cli = s.start(AS_FRAMES)
    expect(await cli.frame((frame) => frame.subtype === 'api_retry')).toMatchObject({ retry_delay_ms })
    cli.kill('SIGINT')
    expect((await cli.done).frames.at(-1).terminal_reason).toBe('aborted_streaming')
    expect(s.requests).toHaveLength(1)
  })

  test('a wait that is past or makes no sense does not hold the retry up', async () => {
    const hints = ['Thu, 01 Jan 2015 00:00:00 GMT', 'soon', '-5']
    const failures = hints.map((hint) => ({ status: 429, headers: { 'retry-after': hint } }))
    const s = await scenario({ protocol, script: [...failures, { text: 'ok' }] })
    expect((await s.run(TEXT)).stdout).toBe('ok\n')
  })
})
