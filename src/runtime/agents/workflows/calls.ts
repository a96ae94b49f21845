/** Answers a script's calls: from the journal, or else by a child. */
import { setImmediate } from 'node:timers/promises'
import type { Ranked } from '../../../agents/workflow/conduct'
import type { Finished } from '../../../agents/workflow/journal'
import type { Outcome } from '../../../agents/workflow/outcome'
import type { Call } from '../../../agents/workflow/wire'
import type { Report, WorkflowProgress } from '../../../core/agent'
import { messageOf } from '../../../core/errors'
import type { Spent } from '../../../core/ledger'
import { oneLine } from '../../../core/text'
import { digest } from '../../../host/digest'
import type { Children } from '../ports'
import type { Desk } from './desk'
import { resultOf } from './salvage'
import { type Request, requestOf, specOf } from './spec'

type Phase = WorkflowProgress['phases'][number]

interface Parts {
  desk: Desk
  children: Children
  callId: string
  /** It is kept up to date. */
  outcome: Outcome
  earlier: Finished[]
  keep(finished: Finished): void
  phaseNamed(name: string | undefined): Phase
  signal: AbortSignal
}

function add(total: Spent, { requests, usage, knownCost, unpriced }: Spent): void {
  total.requests += requests
  total.knownCost += knownCost
  total.unpriced += unpriced
  for (const kind of ['input', 'output', 'cacheRead', 'cacheWrite'] as const) total.usage[kind] += usage[kind]
}

function failureOf({ agent, status, problem, text }: Report): string {
  const why = status === 'stopped' ? 'It was stopped.' : (problem ?? 'It gave no answer for its schema.')
  const had = text.trim() && ` Its last words: ${oneLine(text, 200)}`
  return `Agent ${agent.id} (${agent.description}) gave null: ${oneLine(why, 200)}${had}`
}

export function answerer({ desk, children, callId, outcome, earlier, keep, phaseNamed, signal }: Parts) {
  const { host } = desk
  const journalled = new Map(earlier.map((finished, rank) => [finished.slot, { ...finished, rank }]))
  const asked = new Map<string, number>()
  const working: Promise<unknown>[] = []
  let nextRank = earlier.length

  /** Labels and phases are left out, so that mending them costs nothing. */
  function slotOf({ prompt, schema, model, agentType, isolation }: Request): string {
    const key = digest(JSON.stringify([prompt, schema, model, agentType, isolation])).slice(0, 32)
    const times = asked.get(key) ?? 0
    asked.set(key, times + 1)
    return `${key}.${times}`
  }

  function take({ value, worktree }: Finished, phase: Phase): { value: unknown } {
    outcome.finished++
    phase.done++
    if (worktree) outcome.worktrees.push(worktree)
    return { value }
  }

  function fail<Given>(phase: Phase, given: Given): Given {
    phase.done++
    phase.failed++
    return given
  }

  function mustHalt(): boolean {
    const limit = children.limitReached()
    if (limit?.reason === 'budget') outcome.problem ??= limit.message
    return signal.aborted || !!outcome.problem
  }

  async function work(request: Request, slot: string, phase: Phase) {
    using seat = desk.seats.seat()
    await seat.take(signal)
    // Replies that come at once would otherwise keep the keys and the screen waiting.
    await setImmediate()
    try {
      if (signal.aborted) return undefined
      const spec = await specOf(host, request)
      if (mustHalt()) return undefined
      const report = await children.run({ ...spec, callId, workflow: outcome.id, slot }, signal)
      add(outcome.spent, report.spent)
      const { status, answer, worktree } = report
      if (status === 'completed' && (!request.schema || answer !== undefined)) {
        const finished = { slot, value: resultOf(report), worktree }
        keep(finished)
        return take(finished, phase)
      }
      if (worktree) outcome.worktrees.push(worktree)
      if (mustHalt()) return undefined
      outcome.failures.push(failureOf(report))
      return fail(phase, { value: null })
    } catch (error) {
      return fail(phase, { error: messageOf(error) })
    }
  }

  function answer(call: Call): Ranked | Promise<Ranked | undefined> {
    const { id } = call
    let request: Request
    try {
      request = requestOf(call)
    } catch (error) {
      return { rank: -1, result: { id, error: messageOf(error) } }
    }
    const [slot, phase] = [slotOf(request), phaseNamed(request.phase ?? call.phase)]
    phase.total++
    const known = journalled.get(slot)
    if (known) {
      outcome.replayed++
      return { rank: known.rank, result: { id, ...take(known, phase) } }
    }
    const answered = work(request, slot, phase).then((given) => given && { rank: nextRank++, result: { id, ...given } })
    working.push(answered)
    return answered
  }

  return { answer, ended: () => Promise.all(working) }
}
