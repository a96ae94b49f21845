import { expect, test } from 'bun:test'
import { chmodSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { startProcess } from './support/process'
import { needs, scenario } from './support/scenario'

const TINY = '--only latigo --json --runs 1 --steps 2 --long 3 --files 30 --sessions 10 --log-mb 1'.split(' ')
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

for (const part of ['race', 'tree', 'search', 'resume', 'decide'])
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

test('the benchmark names its parts when given another', async () => {
  expect((await bench(['sprint'])).stderr).toContain('There is no part "sprint". Choose from race,')
})
