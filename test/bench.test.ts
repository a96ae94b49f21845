import { expect, test } from 'bun:test'
import { chmodSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { codeOf, GATEWAY, TERMINAL } from '../bench/support/imports'
import { INITDB } from './board/postgres'
import { startProcess } from './support/process'
import { needs, scenario } from './support/scenario'

const TINY = '--only latigo --json --runs 1 --steps 2 --long 3 --files 30 --sessions 10 --log-mb 1 --children 30'.split(
  ' ',
)
const LATIGO = process.env.LATIGO_TEST_EXECUTABLE ?? ''

/** `wrapper` is a script that stands in for Latigo. */
async function bench(args: string[], wrapper?: string) {
  const s = await scenario({ files: { wrapper: `#!/bin/sh\n${wrapper}\n` } })
  chmodSync(s.path('wrapper'), 0o755)
  const main = join(import.meta.dir, '../bench/main.ts')
  const latigo = wrapper ? s.path('wrapper') : LATIGO
  const run = await startProcess(process.execPath, [main, '--latigo', latigo, ...TINY, ...args], {
    cwd: s.repo,
    env: s.env,
  }).done
  expect(readdirSync(s.env.TMPDIR ?? '')).toEqual([])
  return run
}

for (const part of ['race', 'tree', 'search', 'resume', 'decide', 'workflow'])
  needs('git')(`the benchmark's ${part} proves its work and reports figures`, async () => {
    const [report] = (await bench([part])).json.reports
    expect(report).toMatchObject({ part, failures: [] })
    expect(report.rows.length).toBeGreaterThan(3)
    for (const { medians } of report.rows) expect(medians.latigo).toBeGreaterThan(0)
  })

needs('git')('the benchmark fails a run whose log has no checkpoints', async () => {
  const forgetful = `'${LATIGO}' "$@" && perl -ni -e 'print unless /"kind":"changes"/' "$HOME"/.latigo/projects/*/*.jsonl`
  const run = await bench(['tree'], forgetful)
  expect(run.json.reports[0].failures[0].reason).toContain('no checkpoint')
  expect(run.code).toBe(2)
})

needs('git')('the benchmark fails a workflow that repeats finished calls', async () => {
  const forgetful = `perl -ni -e 'print unless /"kind":"call"/' "$HOME"/.latigo/projects/*/*/workflows/*.jsonl 2>/dev/null
    rm -rf "$HOME"/.latigo/projects/*/*/subagents; exec '${LATIGO}' "$@"`
  expect((await bench(['workflow'], forgetful)).json.reports[0].failures[0].reason).toContain('repeated')
})

needs(INITDB)(
  "the benchmark's board proves its work and reports figures",
  async () => {
    const sizes = '--tasks 6 --worker-kills 1 --lease 5 --slot-tasks 1 --reply-ms 0 --queued 20'.split(' ')
    const [report] = (await bench(['board', ...sizes])).json.reports
    expect(report.failures).toEqual([])
    const figure = (words: string) => report.rows.find(({ label }: any) => label.includes(words)).medians.latigo
    expect([figure('done once'), figure('workers killed')]).toEqual([6, 1])
    for (const words of ['did not accept', 'SQLite: eight', 'PostgreSQL: a claim'])
      expect(figure(words)).toBeGreaterThan(0)
  },
  180_000,
)

needs('git')("the benchmark's terminal proves its work and reports figures", async () => {
  const [report] = (await bench('terminal --keys 10 --history 3 --idle 1'.split(' '))).json.reports
  expect(report.failures).toEqual([])
  const times = report.rows.filter(({ label }: any) => label.endsWith(', ms'))
  expect(times).toHaveLength(6)
  for (const { medians } of times) expect(medians.latigo).toBeGreaterThan(0)
})

needs('git')("the benchmark does not take the kernel's echo for a prompt", async () => {
  const [report] = (await bench('terminal --history 1 --idle 1'.split(' '), 'sleep 0.3')).json.reports
  expect(report.failures[0].reason).toContain('without drawing a key')
})

test("a headless run can load none of the terminal's code", async () => {
  const { outside, behind } = await codeOf(TERMINAL, join(import.meta.dir, '..'))
  expect(outside).toEqual([])
  expect(behind).toContain('src/tui/index.ts')
})

test("only its own commands can load the gateway's code", async () => {
  const { outside, behind } = await codeOf(GATEWAY, join(import.meta.dir, '..'))
  expect(outside).toEqual([])
  expect(behind).toContain('src/gateway/index.ts')
})

needs('git')('the benchmark kills the gateway under load, and crowds it', async () => {
  const [report] = (await bench('gateway --kills 2 --crowd 3 --steps 2'.split(' '))).json.reports
  expect(report.failures).toEqual([])
  expect(report.rows.find(({ label }: any) => label.includes('accepted')).medians.latigo).toBeGreaterThan(7)
})

test("the terminal's code is found when anything but a door reaches it", async () => {
  const s = await scenario({
    files: {
      'src/main.ts': "await import('./cli')",
      'src/cli/index.ts': "import '../tui/theme'; await import('./help'); await import('../tui')",
      'src/cli/help.ts': "await import('highlight.js')",
      'src/tui/index.ts': "import './theme'; import '@earendil-works/pi-tui'",
      'src/tui/theme.ts': 'console.log(1)',
      'node_modules/highlight.js/index.js': 'console.log(2)',
      'node_modules/@earendil-works/pi-tui/index.js': 'console.log(3)',
    },
  })
  expect(await codeOf(TERMINAL, s.repo)).toEqual({
    outside: ['node_modules/highlight.js/index.js', 'src/tui/theme.ts'],
    behind: ['node_modules/@earendil-works/pi-tui/index.js', 'src/tui/index.ts'],
  })
})

test('the benchmark names its parts when given another', async () => {
  expect((await bench(['sprint'])).stderr).toContain('There is no part "sprint". Choose from race,')
})
