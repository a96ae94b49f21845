/** One attempt at a run: its journal, its script's process, its children and its progress. */
import { randomInt } from 'node:crypto'
import { conduct } from '../../../agents/workflow/conduct'
import { startInterpreter } from '../../../agents/workflow/interpreter'
import { type Finished, fileOf, type JournalLine, newRunId, readRun, record } from '../../../agents/workflow/journal'
import { type Outcome, summaryOf } from '../../../agents/workflow/outcome'
import { LOG_LINES_KEPT, type Stretch } from '../../../agents/workflow/wire'
import type { WorkflowProgress } from '../../../core/agent'
import { messageOf, UserError } from '../../../core/errors'
import { withoutRepeats } from '../../../core/event'
import { nothingSpent } from '../../../core/ledger'
import { oneLine } from '../../../core/text'
import type { Children } from '../ports'
import { answerer } from './calls'
import type { Attempt, Desk } from './desk'
import { salvage } from './salvage'
import type { Wish } from './tool'

export function attempt(desk: Desk, children: Children, wish: Wish, callId: string): Attempt {
  const { name, script, args, resume } = wish
  const { host, folder, attempts } = desk
  const id = resume ?? newRunId()
  if (attempts.get(id)?.isRunning())
    throw new UserError(`Workflow ${id} is still running. Wait for it, or stop it with TaskStop.`)
  const stored = resume ? readRun(folder, id) : undefined
  const { seed = randomInt(1, 2 ** 31 - 1), now = Date.now() } = stored?.start ?? {}
  const program = { script, args, seed, now }
  record(folder, id, host.mask.value({ kind: 'start', name, ...program }))

  const [phases, stopping] = [new Map<string, WorkflowProgress['phases'][number]>(), new AbortController()]
  const { signal } = stopping
  const counts = { finished: 0, replayed: 0, failures: [], worktrees: [], logs: [], spent: nothingSpent() }
  const outcome: Outcome = { id, name, status: 'stopped', ...counts }
  const warn = withoutRepeats(host.warn)
  let isRunning = true

  function write(line: JournalLine): void {
    try {
      record(folder, id, host.mask.value(line))
    } catch (error) {
      warn(`The journal of workflow ${id} could not be written: ${messageOf(error)}`)
    }
  }
  const keep = (finished: Finished) => write({ kind: 'call', ...finished })

  function phaseNamed(given = 'Agents') {
    const title = oneLine(given, 60)
    const phase = phases.get(title) ?? { name: title, total: 0, done: 0, failed: 0 }
    phases.set(title, phase)
    return phase
  }

  function tell(more: Pick<WorkflowProgress, 'ending'> = {}): void {
    const progress = structuredClone({ id, name, callId, phases: [...phases.values()], spent: outcome.spent, ...more })
    host.emit({ kind: 'workflow', progress: host.mask.value(progress) })
  }

  function hear(stretch: Stretch): void {
    outcome.logs = host.mask.value([...outcome.logs, ...stretch.logs].slice(-LOG_LINES_KEPT))
    tell()
  }

  async function play(): Promise<Stretch['end']> {
    const cpuSeconds = desk.cpuSeconds()
    using interpreter = startInterpreter(folder, cpuSeconds, signal)
    const own = children.list().filter(({ workflow }) => workflow === id)
    const salvaged = await salvage(host.place, own, stored?.finished ?? [])
    for (const finished of salvaged) keep(finished)
    const earlier = [...(stored?.finished ?? []), ...salvaged]
    const { answer, ended } = answerer({ desk, children, callId, outcome, earlier, keep, phaseNamed, signal })
    try {
      const end = await conduct({ program, cpuSeconds }, { interpreter, answer, hear, announce: phaseNamed })
      return signal.aborted ? undefined : end
    } finally {
      // No child outlives the script.
      stopping.abort()
      await ended()
    }
  }

  async function finish(): Promise<Outcome> {
    tell()
    const end = await play().catch((error: unknown) => ({ error: messageOf(error) }))
    if (!end) outcome.problem ??= 'The workflow was stopped before it had finished.'
    else if ('error' in end) Object.assign(outcome, { status: 'failed', problem: end.error })
    else Object.assign(outcome, { status: 'completed', value: end.value })
    const ending = { status: outcome.status, summary: summaryOf(outcome) }
    write({ kind: 'end', ...ending, logs: outcome.logs })
    isRunning = false
    tell({ ending: { ...ending, journal: fileOf(folder, id) } })
    return outcome
  }

  const running = { outcome, isRunning: () => isRunning, stop: () => stopping.abort(), done: finish() }
  attempts.set(id, running)
  // So that the user can find and stop it, and leave the turn running. The call's result tells the rest.
  if (!wish.run_in_background)
    host.tasks.keep({
      id,
      type: 'local_workflow',
      description: name,
      done: running.done,
      async stop() {
        running.stop()
        return `It was the workflow ${name}: ${summaryOf(await running.done)}.`
      },
    })
  return running
}
