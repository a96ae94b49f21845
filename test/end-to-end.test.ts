// The main job, start to finish. `.ci/installs` runs this file against each kind of installed command too.
import { describe, expect, test } from 'bun:test'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { call, protocols, scenario } from './support/scenario'

const EXAMPLE = join(import.meta.dir, '../examples/failing-test')

describe.each(protocols)('over %s', (protocol) => {
  test('the agent runs the failing test, finds the bug, mends it and sees the test pass', async () => {
    const runTests = call('Bash', { command: 'npm test' })
    const s = await scenario({
      protocol,
      script: [
        { text: 'I will run the test first.', calls: [runTests] },
        { calls: [call('Read', { file_path: 'auth.test.ts' }), call('Grep', { pattern: 'function createSession' })] },
        { calls: [call('Read', { file_path: 'auth.mjs' })] },
        {
          calls: [call('Edit', { file_path: 'auth.mjs', old_string: '* 1000', new_string: '* 60_000' }), runTests],
        },
        { text: 'Sessions lasted 30 seconds instead of 30 minutes. Both tests pass now.' },
      ],
    })
    cpSync(EXAMPLE, s.repo, { recursive: true })
    const original = s.read('auth.mjs')

    const run = await s.run(['-p', 'Fix the failing test in auth.test.ts', '--allowedTools', 'Bash,Edit'], {
      env: { npm_config_update_notifier: 'false' },
    })

    const [, failing, looked, read, mended] = s.requests.map((request) => request.results)
    expect(failing).toMatchObject([{ isError: true, text: expect.stringMatching(/^Exit code 1\n.*fail 1/s) }])
    expect(looked).toMatchObject([{ text: expect.stringContaining('29 * MINUTE') }, { text: 'auth.mjs' }])
    expect(read[0].text).toContain('5\t  return { user, expiresAt: now + SESSION_MINUTES * 1000 }')
    expect(mended).toMatchObject([{ isError: false }, { isError: false, text: expect.stringMatching(/pass 2/) }])
    expect(s.read('auth.mjs')).toBe(original.replace('* 1000', '* 60_000'))
    expect(run).toMatchObject({
      code: 0,
      stderr: 'latigo: Changed 1 file: auth.mjs\nlatigo: Check passed after 1 failure: npm test\n',
      stdout: expect.stringMatching(/^Sessions lasted .* now\.\n$/),
    })
  })
})
