/** One very long turn, with compactions, subagents and hooks. docs/growth.md describes the method. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { summaryRequest } from '../../../src/context/compaction/summary'
import { type Bench, median, type Part } from '../../part'
import { latestLog } from '../../support/logs'
import { counted, startModel } from '../../support/model'
import { launch, type Seat } from '../../support/process'
import { commitAll, makeProject, newSeat, put } from '../../support/workspace'
import { FILES, lineAt, ROUND } from './script'
import { type Vitals, vitalsOf } from './vitals'

const HOUR_MS = 3_600_000
const ASKS_FOR_SUMMARY = JSON.stringify(summaryRequest(0, '').text).slice(1, 80)
const SUMMARY = '## Goal\n\nRead the files in turn, and send a subagent on each errand.'
const HOOKS = { PreToolUse: 'Bash', SubagentStop: '', PreCompact: '' }
const [EARLY, LATE] = ['second fifth', 'last fifth']

const FIGURES: { key: keyof Vitals; label: string; share: number }[] = [
  { key: 'mib', label: 'Resident MiB', share: 1.1 },
  { key: 'descriptors', label: 'Open descriptors', share: 1 },
  { key: 'processes', label: 'Child processes', share: 1 },
]

/** Each hook leaves a byte in a file of its event's name. */
function installHooks({ home }: Seat): void {
  const hooks = Object.entries(HOOKS).map(([event, matcher]) => [
    event,
    [{ matcher, hooks: [{ type: 'command', command: `echo >> "$HOME/${event}"` }] }],
  ])
  put(join(home, '.latigo/settings.json'), JSON.stringify({ hooks: Object.fromEntries(hooks) }))
}

function runsOf({ home }: Seat, event: keyof typeof HOOKS): number {
  const path = join(home, event)
  return existsSync(path) ? readFileSync(path).length : 0
}

async function play(seat: Seat, steps: number) {
  const samples: Vitals[] = []
  let [step, commands] = [0, 0]
  let unproven: string | undefined
  const model = startModel((request) => {
    const tail = JSON.stringify(request.messages.slice(-2))
    if (tail.includes(ASKS_FOR_SUMMARY)) return counted(SUMMARY, request)
    if (step > 0 && !tail.includes(lineAt(step - 1, seat.cwd).proof))
      unproven ??= `The output of step ${step} did not come back: ${tail.slice(-400)}`
    if (unproven || step === steps) return 'Finished.'
    if (step % ROUND === ROUND - 1) samples.push(vitalsOf(child.pid))
    const { reply } = lineAt(step++, seat.cwd)
    if (typeof reply === 'object' && reply.name === 'Bash') commands++
    return counted(reply, request)
  })
  // A short soak gets a small window, so that it too is compacted.
  const window = String(Math.min(Math.max(steps * 20, 30_000), 200_000))
  const env = { ...seat.agent.setup(model.url).env, CLAUDE_CODE_MAX_CONTEXT_TOKENS: window }
  const child = launch(seat, seat.agent.args('Carry out the steps.', false), env)
  const run = await child.done.finally(model.stop)
  if (unproven) throw new Error(unproven)
  if (step < steps) throw new Error(`It stopped after ${step} of ${steps} steps.`)
  return { ...run, samples, commands }
}

function noteFlatness({ note }: Bench, samples: Vitals[]): void {
  const fifth = Math.floor(samples.length / 5)
  const spans = { [EARLY]: samples.slice(fifth, 2 * fifth), [LATE]: samples.slice(-fifth) }
  for (const { key, label, share } of FIGURES) {
    for (const [column, span] of Object.entries(spans)) {
      const values = span.map((sample) => sample[key])
      note({ label: `${label}, median`, share, subject: LATE }, column, median(values))
      note({ label: `${label}, most`, subject: LATE }, column, Math.max(...values))
    }
  }
}

export const soak: Part = {
  name: 'soak',
  peers: [],
  async run(bench) {
    if (process.platform !== 'linux') throw new Error('The soak reads /proc, so it needs Linux.')
    const project = makeProject(bench.scratch, FILES)
    commitAll(project)
    const seat = { ...newSeat(bench, bench.latigo, project), timeoutMs: HOUR_MS }
    installHooks(seat)
    const rounds = Math.ceil(bench.soakSteps / ROUND)
    const { samples, commands, ms, cpuMs } = await play(seat, rounds * ROUND)

    const stages = latestLog(seat.home).entries.flatMap((entry) => (entry.kind === 'compact' ? entry.stage : []))
    const compactions = runsOf(seat, 'PreCompact')
    if (stages.length === 0 || compactions === 0) throw new Error('It never compacted, or ran no hook when it did.')
    for (const [event, due] of [['PreToolUse', commands] as const, ['SubagentStop', rounds] as const])
      if (runsOf(seat, event) !== due) throw new Error(`The ${event} hook ran ${runsOf(seat, event)} times of ${due}.`)

    // The watchdog is always there. A count of none would give no ratio, and so no verdict.
    if (samples.every(({ processes }) => processes === 0))
      throw new Error("This /proc does not list a task's children.")

    noteFlatness(bench, samples)
    const totals = {
      Steps: rounds * ROUND,
      Subagents: rounds,
      Compactions: compactions,
      'Summaries among them': stages.filter((stage) => stage === 'summary').length,
      'Hooks run': commands + rounds + compactions,
      'Time, s': ms / 1000,
      'CPU time, s': cpuMs / 1000,
    }
    for (const [label, value] of Object.entries(totals)) bench.note({ label }, 'whole run', value)
  },
}
