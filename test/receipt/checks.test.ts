import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { runSandboxed, sandboxTest } from '../sandbox/helpers'
import { bash, inEachShell } from '../shell/helpers'
import { scenario, until } from '../support/scenario'
import { GO, installCheck, JSON_OUT, project, receiptAfter, steps } from './helpers'

const codes = (receipt) => receipt.checks.map((check) => check.exit_code)

const HIDING: [script: string, codes: (number | null)[]][] = [
  ['pytest 3', [3]],
  ['time pytest 3', [3]],
  ['pytest 3 2>&1 | tail -n 1', [3]],
  ['pytest 3 || true', [3]],
  ['pytest 3; echo done', [3]],
  ['! pytest 3', [3]],
  ['(cd . && pytest 3) || :', [3]],
  ['echo "$(pytest 3)"', [3]],
  ['if pytest 3; then echo yes; fi', [3]],
  ['pytest 3 || exit; pytest 0', [3, null]],
  ['for code in 3 0; do pytest $code; done', [0, 3]],
  ['pytest 0 | grep absent', [0]],
  ['pytest 3 & wait', [null]],
  ['false && pytest 0; true', [null]],
  ["bash -c 'pytest 3 | cat'", [null]],
  ['pytest() { :; }; pytest 3', [null]],
]

inEachShell('each check has its own status, or none', async (shell) => {
  const s = await project(steps(...HIDING.map(([script]) => script)))
  const { json } = await s.run([...GO, ...JSON_OUT], { env: { SHELL: shell } })
  const logged = s.logEntries().filter(({ kind }) => kind === 'tool_result')
  expect(logged.map(({ view }, at) => [HIDING[at][0], view.checked.checks.map((check) => check.exitCode)])).toEqual(
    HIDING,
  )
  expect(codes(json.receipt)).toEqual(HIDING.flatMap(([, expected]) => expected))
  expect(json.receipt.checks[2]).toEqual({ command: 'pytest 3', exit_code: 3 })
  expect(s.requests[3].results[0].text).toBe('ran 3')
})

inEachShell("a probe leaves the user's aliases, a trace and the working directory alone", async (shell) => {
  const s = await project(steps('cd sub && tsc | cat', 'set -x; pytest 0; true'), { 'sub/b.txt': '' })
  for (const rc of ['.bashrc', '.zshrc']) s.write(`${s.home}/${rc}`, "alias tsc='pytest 5'; set -C")
  const { json } = await s.run([...GO, ...JSON_OUT], { env: { SHELL: shell } })
  expect(codes(json.receipt)).toEqual([5, null])
  expect(s.requests[1].results[0].text).toBe(`ran 5\n[The working directory is now ${s.path('sub')}]`)
  expect(s.requests[2].results[0].text).not.toContain('probe')
})

inEachShell('set -e still ends a script at a failed check', async (shell) => {
  const s = await project(steps('set -e; pytest 3; pytest 0'))
  const { json } = await s.run([...GO, ...JSON_OUT], { env: { SHELL: shell } })
  expect(s.requests[1].results[0].text).toBe('Exit code 3\nran 3')
  expect(codes(json.receipt)).toEqual([shell === 'bash' ? 3 : null, null])
})

sandboxTest('the status gets out of the sandbox, and --verify runs inside it', async () => {
  const args = [...JSON_OUT, '--verify', '! touch ../outside']
  const { s, run } = await runSandboxed(['pytest 3 | tail -n 1'], { prepare: installCheck, args })
  expect(codes(run.json.receipt)).toEqual([3, 0])
  expect(existsSync(s.path('../outside'))).toBe(false)
})

test('a check that times out, or goes on in the background, has no status', async () => {
  const receipt = await receiptAfter(
    bash('mkfifo pipe; pytest 3; pytest 0 pipe', { timeout: 2000 }),
    bash('pytest 0 pipe', { run_in_background: true }),
  )
  expect(codes(receipt)).toEqual([3, null, null])
})

test('an interrupted turn has a receipt', async () => {
  const s = await project([{ calls: [bash('pytest 3; touch started; sleep 60; pytest 0')] }])
  const running = s.start([...GO, ...JSON_OUT])
  await until(() => existsSync(s.path('started')))
  running.kill('SIGINT')
  const { json } = await running.done
  expect([json.is_error, codes(json.receipt)]).toEqual([true, [3, null]])
})

test('the checks setting adds to the list, and a denied check is none', async () => {
  const s = await project(steps('sh ci.sh quick | cat', 'pytest 0'), { 'ci.sh': 'exit 7' })
  const settings = JSON.stringify({ checks: ['sh ci.sh *'], permissions: { deny: ['Bash(pytest *)'] } })
  const { json } = await s.run([...GO, ...JSON_OUT, '--settings', settings])
  expect(json.receipt.checks).toEqual([{ command: 'sh ci.sh quick', exit_code: 7 }])
})

test('each turn has its own receipt, in the log too', async () => {
  const s = await project([...steps('pytest 3'), ...steps('pytest 0')])
  const running = s.start([...GO, '--input-format', 'stream-json', '--output-format', 'stream-json'], { stdin: 'open' })
  await running.frame(({ type }) => type === 'result')
  running.write({ type: 'user', message: { role: 'user', content: 'again' } })
  running.end()
  const results = (await running.done).frames.filter(({ type }) => type === 'result')
  expect(results.map(({ receipt }) => codes(receipt))).toEqual([[3], [0]])
  expect(s.logEntries().at(-1).receipt.checks).toEqual([{ command: 'pytest 0', exitCode: 0, folder: s.repo }])
})

test('a run that cannot start has an empty receipt', async () => {
  const s = await scenario()
  const { json } = await s.run([...GO, ...JSON_OUT], { env: { ANTHROPIC_API_KEY: undefined } })
  expect(json).toMatchObject({
    is_error: true,
    receipt: { files_changed: [], checks: [], edited_after_last_check: false },
  })
})

test('a failure is cancelled only by a pass in the same folder', async () => {
  const check = 'pytest $(cat code)'
  const moves = [
    check,
    `cd web && ${check}`,
    check,
    `cd ../api && ${check}`,
    'false && pytest $(cat code)',
    `cd .. && echo 0 > code && ${check}`,
  ]
  const s = await project(steps(...moves), { code: '1', 'web/code': '3', 'api/code': '0' })
  expect((await s.run(GO)).stderr.split('\n').slice(1, -1)).toEqual([
    `latigo: Check failed with exit code 3: ${check} (in web)`,
    `latigo: Check passed: ${check} (in api)`,
    `latigo: Check passed after 1 failure: ${check} (in repo)`,
  ])
})

test.each([
  [
    'a pass on stashed files does not mend a failure',
    ['echo b > a.txt; pytest $(cat code)', 'cp code kept; echo 0 > code; pytest $(cat code); mv kept code'],
    /Check failed with exit code 3/,
  ],
  [
    'a later round of a loop does not mend an earlier one',
    ['for code in 3 0; do pytest $code; done'],
    /Check failed with exit code 3/,
  ],
  [
    'a pass is marked as old once edits follow it, whatever else passes later',
    ['pytest 0', 'echo b > a.txt', 'pytest 00'],
    /Check passed, before later edits: pytest 0\n/,
  ],
])('%s', async (_, moves, line) => {
  const s = await project(steps(...moves), { code: '3' })
  expect((await s.run(GO)).stderr).toMatch(line)
})

test('a check that rewrites files does not vouch for them', async () => {
  expect((await receiptAfter('pytest 0 a.txt --fix')).edited_after_last_check).toBe(true)
})

test('a dry run of make is no check', async () => {
  expect((await receiptAfter('make -sn test')).checks).toEqual([])
})

test('text mode reports a failed check on stderr, inert, and is silent about a passing one', async () => {
  const s = await project([...steps("pytest 3 '' '\x1b[2J' || true"), ...steps('pytest 0')])
  const failed = await s.run(GO)
  expect(failed).toMatchObject({ code: 0, stdout: 'All tests pass.\n' })
  expect(failed.stderr).toBe(
    "latigo: Changed no files.\nlatigo: Check failed with exit code 3: pytest 3 '' '\uFFFD[2J'\n",
  )
  expect((await s.run([...GO, '--continue'])).stderr).toBe('')
})
