import { expect, test } from 'bun:test'
import { existsSync } from 'node:fs'
import { bash, waitFor } from '../shell/helpers'
import { call, until } from '../support/scenario'
import { GO, JSON_OUT, project, receiptAfter, steps } from './helpers'

const write = (file_path: string) => call('Write', { file_path, content: 'new\n' })

test('files changed by a tool or a command are listed by their net effect, without folders', async () => {
  const s = await project(
    steps(
      write('src/new.txt'),
      'echo b > a.txt; echo x > temp.txt; mkdir empty; mv old.txt moved.txt; chmod +x run.sh; ln -s a.txt link',
      'echo a > a.txt; rm temp.txt',
    ),
    { 'old.txt': 'old', 'run.sh': '' },
  )
  expect((await s.run([...GO, ...JSON_OUT])).json.receipt).toEqual({
    files_changed: ['link', 'moved.txt', 'old.txt', 'run.sh', 'src/new.txt'],
    checks: [],
    edited_after_last_check: true,
  })
})

const ORDERS: [name: string, moves: Parameters<typeof steps>, isEditedAfter: boolean][] = [
  ['an edit, then a check', [write('b.txt'), 'pytest 1'], false],
  ['a check, then an edit', ['pytest 0', write('b.txt')], true],
  ['a check that writes', [write('b.txt'), 'pytest 0 coverage.txt | tee log.txt'], false],
  ['an edit and a check in one call', ['echo b > a.txt && pytest 0'], false],
  ['a check and an edit in one call', ['pytest 0 && echo b > a.txt'], true],
  ['a check that is never reached', [write('b.txt'), 'false && pytest 0'], true],
  ['an edit after the check, taken back', [write('b.txt'), 'pytest 0', 'echo b > a.txt', 'echo a > a.txt'], false],
  ['a checked edit, taken back', ['echo b > a.txt', 'pytest 0', 'echo a > a.txt'], true],
]

for (const [name, moves, isEditedAfter] of ORDERS)
  test(`edited_after_last_check is ${isEditedAfter} for ${name}`, async () => {
    expect((await receiptAfter(...moves)).edited_after_last_check).toBe(isEditedAfter)
  })

test("what --verify writes is not the agent's, and it covers the edits before it", async () => {
  const s = await project([...steps('echo b > a.txt'), ...steps('touch fixed')])
  const { json } = await s.run([...GO, ...JSON_OUT, '--verify', 'echo run >> report.txt; test -e fixed'])
  expect(s.read('report.txt')).toBe('run\nrun\n')
  expect(json.receipt).toMatchObject({ files_changed: ['a.txt', 'fixed'], edited_after_last_check: false })
})

for (const [args, isEditedAfter] of [
  [[], true],
  [['--verify', 'true'], false],
] as const)
  test(`what a job wrote after the last call is listed (${args.join(' ') || 'unverified'})`, async () => {
    const s = await project([
      { calls: [bash(`${waitFor('../go')}; touch late.txt; sleep 60`, { run_in_background: true })] },
      { calls: [bash('pytest 0')] },
      async () => {
        s.write('../go', '')
        await until(() => existsSync(s.path('late.txt')))
        return { text: 'Done.' }
      },
    ])
    const { json } = await s.run([...GO, ...JSON_OUT, ...args])
    expect(json.receipt).toMatchObject({ files_changed: ['late.txt'], edited_after_last_check: isEditedAfter })
  })

test('text mode prints the receipt on stderr, with file names made inert', async () => {
  const s = await project(steps('pytest 1', 'pytest 0', write('b\x1b[31m.txt')))
  const { stdout, stderr } = await s.run(GO)
  expect(stdout).toBe('All tests pass.\n')
  expect(stderr.split('\n')).toEqual([
    'latigo: Changed 1 file: b\uFFFD[31m.txt',
    'latigo: Check failed with exit code 1: pytest 1',
    'latigo: Check passed: pytest 0',
    'latigo: Files changed after the last check.',
    '',
  ])
})

test('a turn that ends in an error still lists its files', async () => {
  const s = await project([{ calls: [write('b.txt')] }])
  const { json } = await s.run([...GO, ...JSON_OUT, '--max-turns', '1'])
  expect(json).toMatchObject({ is_error: true, receipt: { files_changed: ['b.txt'] } })
})
