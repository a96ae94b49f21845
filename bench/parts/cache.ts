/** How much of a long session the prompt cache serves, as the tests' fake server simulates it. These are counts. */
import { writeFileSync } from 'node:fs'
import { isCharge, promptTokens } from '../../src/core/ledger'
import type { Usage } from '../../src/core/model'
import { startFakeServer } from '../../test/support/fake/server'
import type { ModelRequest, Step } from '../../test/support/fake/types'
import type { Bench, Part } from '../part'
import { latestLog } from '../support/logs'
import { launch } from '../support/process'
import { makeProject, newSeat, proofOf, sourcePath } from '../support/workspace'

const PAUSE_MS = 10 * 60_000
const SMALL_WINDOW = 32_000

/** Each is a process of its own, with a fifth of the steps. The two zones are 25 hours apart, so never share a date. */
const LEGS = [
  { zone: 'Pacific/Pago_Pago', mode: 'default' },
  { zone: 'Pacific/Pago_Pago', mode: 'plan' },
  { zone: 'Pacific/Pago_Pago', mode: 'acceptEdits' },
  { zone: 'Pacific/Kiritimati', mode: 'acceptEdits' },
  { zone: 'Pacific/Kiritimati', mode: 'acceptEdits', followsPause: true },
]

const SUMMARY = `## Goal\nRead each source file in turn.\n\n## Decisions\nOne file a step, in order.\n\n## Files\nEach holds constants alone.\n\n## Errors\nNone.\n\n## Open work\nThe files that remain.\n\n## Next step\nRead the next file.`

const asksForSummary = ({ userText }: ModelRequest) => userText.includes('about to be compacted')

/** Latigo's clock cannot be moved, so its log is made older. */
function age(home: string): void {
  const { path, header, entries } = latestLog(home)
  const older = entries.map((entry) => ({ ...entry, time: new Date(Date.parse(entry.time) - PAUSE_MS).toISOString() }))
  writeFileSync(path, [header, ...older].map((line) => `${JSON.stringify(line)}\n`).join(''))
}

async function play(bench: Bench, window?: number) {
  const { long, latigo } = bench
  const seat = newSeat(bench, latigo, makeProject(bench.scratch, long))
  let [step, legEnd, skippedMs] = [0, 0, 0]
  function answer(request: ModelRequest): Step {
    const always = { repeat: true, breaksPrefix: window !== undefined }
    if (asksForSummary(request)) return { ...always, text: SUMMARY }
    if (step === legEnd) return { ...always, text: 'Finished.' }
    const path = sourcePath(step++)
    return { ...always, text: `Next is ${path}.`, calls: [latigo.shell(`cat ${path}`)] }
  }
  const server = await startFakeServer([answer], { now: () => Date.now() + skippedMs, ...(window && { window }) })
  try {
    for (const [index, { zone, mode, followsPause }] of LEGS.entries()) {
      legEnd = Math.round((long * (index + 1)) / LEGS.length)
      if (followsPause) {
        skippedMs += PAUSE_MS
        age(seat.home)
      }
      const env = { ...latigo.setup(server.url).env, TZ: zone, LATIGO_MAX_CONTEXT_TOKENS: String(window ?? '') }
      await launch(seat, [...latigo.args('Carry on.', index > 0), '--permission-mode', mode], env).done
    }
  } finally {
    server.close()
  }

  const { requests } = server
  const { entries } = latestLog(seat.home)
  const [problem] = server.problems()
  if (problem) throw new Error(`The server objects: ${problem}`)
  const results = requests.flatMap((request) => request.results.map(({ text }) => text)).join('\n')
  for (let file = 0; file < long; file++)
    if (!results.includes(proofOf(file))) throw new Error(`The output of step ${file + 1} did not come back.`)
  for (const topic of ['date', 'mode'])
    if (
      new Set(entries.flatMap((each) => (each.kind === 'notice' && each.topic === topic ? [each.text] : []))).size < 2
    )
      throw new Error(`The ${topic} did not change.`)

  const charges = entries.filter(isCharge)
  const served = requests.flatMap((request) => (request.usage ? [{ ...request, usage: request.usage }] : []))
  if (charges.length !== served.length) throw new Error(`It logged ${charges.length} of ${served.length} requests.`)
  const steps = served.map((each, at) => ({ ...each, miss: charges[at]?.cacheMiss })).filter((r) => !asksForSummary(r))
  // By the server's own counts: a step that read less than the whole prompt of the step before.
  const misses = steps.filter(
    ({ usage }, at) => at > 0 && usage.cacheRead < promptTokens(steps[at - 1]?.usage ?? usage),
  )
  return { served, misses, compactions: entries.filter((entry) => entry.kind === 'compact' && entry.state).length }
}

const percentRead = (requests: { usage: Usage }[]) =>
  (100 * requests.reduce((sum, { usage }) => sum + usage.cacheRead, 0)) /
  requests.reduce((sum, { usage }) => sum + promptTokens(usage), 0)

export const cache: Part = {
  name: 'cache',
  peers: [],
  async run(bench) {
    for (const window of [undefined, SMALL_WINDOW]) {
      const { served, misses, compactions } = await play(bench, window)
      const session = `${bench.long} steps${window ? ` in ${window.toLocaleString('en-US')} tokens` : ''}`
      const note = (label: string, value: number, goal?: { under: number }) =>
        bench.note({ label: `${session}: ${label}`, ...goal }, bench.latigo.name, value)
      const summaries = served.filter(asksForSummary)
      const nameless = misses.filter(({ miss }) => !miss || miss.cause === 'unexplained')
      note('input read from the cache, %', percentRead(served))
      if (!window) note('input not read from it, %', 100 - percentRead(served), { under: 5 })
      note('misses', misses.length)
      note('misses without a cause', nameless.length, { under: 1 })
      if (window) note('compactions', compactions)
      if (window) note('requests for a summary', summaries.length)
      if (summaries.length > 0) note("those requests' input read from the cache, %", percentRead(summaries))
    }
  },
}
