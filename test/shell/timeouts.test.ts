import { describe, expect, test } from 'bun:test'
import { alive, needs } from '../support/scenario'
import { bash, escapee, pidIn, runSteps } from './helpers'

describe('a command past its timeout', () => {
  needs('perl')('is stopped with all that it started, and keeps its output', async () => {
    const command = `echo so far
      ${escapee('session')}
      (trap '' TERM; exec sleep 60) & echo $! > stubborn
      set -m; sleep 60 & echo $! > group
      wait`
    let survivors: number[] | undefined
    const { results } = await runSteps([
      bash(command, { timeout: 1500 }),
      async (_, s) => {
        survivors = (await Promise.all(['session', 'stubborn', 'group'].map((file) => pidIn(s, file)))).filter(alive)
        return 'echo next'
      },
    ])
    expect(results[0]).toMatchObject({ isError: true, text: expect.stringMatching(/timed out after 1.5 s.*\nso far/) })
    expect(survivors).toEqual([])
    expect(results[1]?.text).toBe('next')
  })

  test('does not take a background job with it', async () => {
    const { texts } = await runSteps([
      bash('echo $$ > job; sleep 60', { run_in_background: true }),
      bash('sleep 60', { timeout: 50 }),
      async (_, s) => `kill -0 ${await pidIn(s, 'job')} && echo running`,
    ])
    expect(texts[2]).toBe('running')
  })
})

describe('the timeout', () => {
  test('has a default and a ceiling that variables set', async () => {
    const { texts } = await runSteps(['sleep 60', bash('sleep 61', { timeout: 60_000 })], {
      env: { BASH_DEFAULT_TIMEOUT_MS: '50', BASH_MAX_TIMEOUT_MS: '80' },
    })
    expect(texts).toEqual([expect.stringContaining('after 50 ms'), expect.stringContaining('after 80 ms')])
  })

  test('can be longer than a timer can count', async () => {
    const { texts } = await runSteps(['sleep 0.1; echo finished'], { env: { BASH_DEFAULT_TIMEOUT_MS: '99999999999' } })
    expect(texts).toEqual(['finished'])
  })
})
