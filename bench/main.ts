/** `npm run bench`. docs/benchmarks.md describes the method. */
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { messageOf } from '../src/core/errors'
import { chartOf } from './chart'
import { type Options, parseOptions } from './options'
import type { Part } from './part'
import { board } from './parts/board'
import { cache } from './parts/cache'
import { decide } from './parts/decide'
import { faults } from './parts/faults'
import { frames } from './parts/frames'
import { gateway } from './parts/gateway'
import { growth } from './parts/growth'
import { parity } from './parts/parity'
import { race } from './parts/race'
import { resume } from './parts/resume'
import { search } from './parts/search'
import { soak } from './parts/soak'
import { terminal } from './parts/terminal'
import { tree } from './parts/tree'
import { workflow } from './parts/workflow'
import { describeMachine, markdown, type Report, type Sample, summarize } from './report'
import { latigoAt, peerNamed } from './support/agents'
import { ensurePeers } from './support/peers'

const PARTS: Part[] = [
  race,
  tree,
  search,
  resume,
  growth,
  soak,
  decide,
  cache,
  terminal,
  workflow,
  gateway,
  board,
  parity,
  frames,
  faults,
]

const peersOf = (part: Part, { only }: Options) => (part.peers.length > 0 && only ? only : part.peers)

async function measure(part: Part, options: Options): Promise<Report> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'latigo-bench-')))
  const ending = new AbortController()
  const clean = () => {
    ending.abort()
    rmSync(scratch, { recursive: true, force: true, maxRetries: 5 })
  }
  process.once('exit', clean)
  const samples: Sample[] = []
  const failures: Report['failures'] = []
  const latigo = latigoAt(options.latigo)
  try {
    await part.run({
      ...options.sizes,
      scratch,
      signal: ending.signal,
      latigo,
      agents: [latigo, ...peersOf(part, options).map((name) => peerNamed(name, options.peers))],
      note: (figure, agent, value) => samples.push({ figure, agent, value }),
      fail: (agent, error) => failures.push({ agent, reason: messageOf(error) }),
    })
  } catch (error) {
    failures.push({ agent: latigo.name, reason: messageOf(error) })
  }
  process.off('exit', clean)
  clean()
  return { part: part.name, rows: summarize(samples), failures }
}

async function main(): Promise<void> {
  const options = parseOptions(process.argv.slice(2), PARTS)
  const peers = options.parts.flatMap((part) => peersOf(part, options))
  if (peers.length > 0) ensurePeers(options.peers, peers)
  const machine = describeMachine()
  if (!options.json) console.log(machine)
  const reports: Report[] = []
  for (const part of options.parts) {
    console.error(`Measuring ${part.name}…`)
    const report = await measure(part, options)
    reports.push(report)
    if (!options.json) console.log(`\n${markdown(report)}`)
  }
  if (options.json) console.log(JSON.stringify({ machine, reports }))
  if (options.chart) writeFileSync(options.chart, chartOf(reports.flatMap(({ rows }) => rows)))
  if (reports.some(({ failures }) => failures.length > 0)) process.exitCode = 2
  else if (reports.some(({ rows }) => rows.some(({ met }) => met === false))) process.exitCode = 1
}

// Dying of the signal would skip the exit handler, and leave gigabytes behind.
process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143))

await main().catch((error) => {
  console.error(`bench: ${messageOf(error)}`)
  process.exitCode = 2
})
