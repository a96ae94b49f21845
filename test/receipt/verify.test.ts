import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { bash, death, pidIn } from '../shell/helpers'
import { call } from '../support/scenario'
import { GO, JSON_OUT, project, steps } from './helpers'

const FIXED = 'test -e fixed || { echo "not fixed yet"; exit 4; }'
const claims = (times: number) => Array.from({ length: times }, () => ({ text: 'Done.' }))
const notices = (s) => s.logEntries().filter(({ topic }) => topic === 'verify')

test("a failure goes back to the model, and the command runs in the session's folder", async () => {
  const s = await project([...steps('cd sub'), ...steps('touch ../fixed')], { 'sub/b.txt': '' })
  const { code, json } = await s.run([...GO, ...JSON_OUT, '--verify', FIXED])
  expect([code, json.result]).toEqual([0, 'All tests pass.'])
  expect(json.receipt.checks).toEqual([
    { command: FIXED, exit_code: 4 },
    { command: FIXED, exit_code: 0 },
  ])
  expect(JSON.stringify(s.requests[2].body.messages.at(-1))).toMatch(/failed with exit code 4.*\\nnot fixed yet/)
  expect(s.logEntries().filter(({ kind }) => kind === 'verify')).toHaveLength(2)
})

test('it needs no permission and no Bash tool, and its log resumes', async () => {
  const s = await project(claims(2))
  const first = await s.run(['-p', 'go', '--disallowedTools', 'Bash', '--verify', 'touch ran'])
  expect([first.code, existsSync(s.path('ran'))]).toEqual([0, true])
  expect(await s.run(['-p', 'more', '--disallowedTools', 'Bash', '--continue'])).toMatchObject({ code: 0, stderr: '' })
})

test('after three returns the run fails, and the output was capped', async () => {
  const s = await project(claims(8))
  const args = [...GO, '--verify', 'seq 100000; echo the end; exit 4']
  const { code, json } = await s.run([...args, ...JSON_OUT])
  expect(code).toBe(1)
  expect(json).toMatchObject({ is_error: true, terminal_reason: 'verify_failed', num_turns: 4 })
  expect(json.errors[0]).toMatch(/still failed with exit code 4 after 3 tries.*\nthe end$/s)
  expect(json.receipt.checks.map((check) => check.exit_code)).toEqual([4, 4, 4, 4])
  expect(notices(s).map(({ text }) => text.length < 30_000 && text.includes('\nthe end'))).toEqual([true, true, true])

  const text = await s.run([...args, '--continue'])
  expect(text).toMatchObject({ code: 1, stdout: '' })
  expect(text.stderr).toContain('Check failed with exit code 4')
})

test('a limit that ends the turn first is no success', async () => {
  const s = await project(claims(1))
  const { code, json } = await s.run([...GO, ...JSON_OUT, '--verify', 'false', '--max-turns', '1'])
  expect([code, json.terminal_reason, json.receipt.checks]).toEqual([
    1,
    'max_turns',
    [{ command: 'false', exit_code: 1 }],
  ])
})

test('running out of time is a failure', async () => {
  const s = await project(claims(1))
  const env = { BASH_DEFAULT_TIMEOUT_MS: '200', BASH_MAX_TIMEOUT_MS: '200' }
  const { json } = await s.run([...GO, ...JSON_OUT, '--verify', 'sleep 60', '--max-turns', '1'], { env })
  expect(json.receipt.checks).toEqual([{ command: 'sleep 60', exit_code: null }])
  expect(notices(s)[0].text).toContain('timed out after 200 ms')
})

test('an interrupt stops it', async () => {
  const s = await project(claims(1))
  const running = s.start([...GO, ...JSON_OUT, '--verify', 'echo $$ > pid; sleep 60'])
  const pid = await pidIn(s, 'pid')
  running.kill('SIGINT')
  const { code, json } = await running.done
  expect([code, json.terminal_reason, json.receipt.checks[0].exit_code]).toEqual([130, 'aborted_tools', null])
  await death(pid)
})

test('what it leaves running is stopped before the model goes on', async () => {
  const s = await project([
    ...claims(1),
    async () => {
      await death(await pidIn(s, 'pid'))
      return { calls: [bash('touch fixed')] }
    },
    ...claims(1),
  ])
  expect((await s.run([...GO, '--verify', `sleep 60 & echo $! > pid; ${FIXED}`])).code).toBe(0)
})

test('a pipe does not make the command pass, and a failure that it goes past is in the receipt', async () => {
  const piped = await (await project(claims(4))).run([...GO, ...JSON_OUT, '--verify', 'pytest 3 | tail'])
  expect([piped.code, piped.json.receipt.checks.at(-1)]).toEqual([1, { command: 'pytest 3 | tail', exit_code: 3 }])
  const { code, json } = await (await project(claims(1))).run([...GO, ...JSON_OUT, '--verify', 'pytest 3 || pytest 0'])
  expect([code, json.receipt.checks.map((check) => check.exit_code)]).toEqual([0, [3, 0]])
})

test('with --json-schema, an answer counts only once the command passes, and is asked for again', async () => {
  const answer = (n: number) => ({ calls: [call('StructuredOutput', { n })] })
  const s = await project([...claims(1), answer(1), ...steps('touch fixed'), answer(2)])
  const { json } = await s.run([...GO, ...JSON_OUT, '--verify', FIXED, '--json-schema', '{"type":"object"}'])
  expect(json.structured_output).toEqual({ n: 2 })
  expect(json.receipt.checks.map((check) => check.exit_code)).toEqual([4, 0])
})

test('a command that cannot be run, or is empty, gets a clear error', async () => {
  const s = await project(claims(1))
  const noShell = await s.run([...GO, '--verify', 'true'], { env: { PATH: s.repo, SHELL: undefined } })
  expect(noShell.code).toBe(1)
  expect(noShell.stderr).toContain('The --verify command (true) could not be run. Commands need bash or zsh')

  const empty = await s.run([...GO, '--verify', ' '])
  expect(empty.code).toBe(1)
  expect(empty.stderr).toMatch(/--verify.*It must be a command/)
})
