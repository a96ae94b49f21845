/** An attempt's session, from its first prompt or its open call to a verdict. */
import { addAbortListener } from 'node:events'
import type { Asked, Claim, Work } from '../core/board'
import { text, textOf } from '../core/content'
import type { Outcome } from '../core/entry'
import { messageOf, UserError } from '../core/errors'
import type { Event } from '../core/event'
import { clip, formatDuration, isBlank } from '../core/text'
import { unlessAborted } from '../host/abort'
import { loadBoardTools, type Opened, openSession, type Session } from '../runtime'
import { asker, resume } from './approvals'
import { failed, TaskError, verdictOnOutcome } from './blame'
import { briefing } from './brief'
import type { Hold } from './hold'
import { relocate } from './moved'
import { optionsFor } from './options'
import type { Past } from './past'
import type { Verdict, Worker } from './ports'
import type { Workspace } from './workspace'

const MOST_SUMMARY = 50_000
/** These come by the clock, also from an agent that is stuck. */
const NO_PROGRESS: readonly Event['kind'][] = ['progress', 'retry', 'warning', 'waiting']

export type Told = Pick<Work, 'summary' | 'receipt'>

interface Attempt {
  claim: Claim
  past: Past
  workspace: Workspace
  hold: Hold
}

/** Its processes are told to end before this returns. */
export async function runAgent(worker: Worker, attempt: Attempt): Promise<Told & { verdict: Verdict }> {
  const { base, kit, board, stallMs } = worker
  const { claim, past, workspace, hold } = attempt
  const { task, lease } = claim
  const { stay } = workspace
  const key = JSON.stringify([task.repo, task.id, task.created, lease.attempt])
  const transcript = kit.openTranscript(base.env, base.cwd, key, past.files)
  hold.progress.takePieces = () => {
    if (!transcript.isTooLarge()) return transcript.takePieces()
    hold.stop(failed('Its transcript has outgrown what the board can hold.', false))
    return []
  }

  using stack = new DisposableStack()
  const stalled = failed(`The agent made no progress for ${formatDuration(stallMs)}.`)
  const stall = stack.adopt(setTimeout(hold.stop, stallMs, stalled), clearTimeout)
  const opening = Promise.withResolvers<Opened>()
  let outcome: Outcome = { reason: 'completed' }
  let parked: Verdict | undefined
  let answered: Asked | undefined

  function observe(event: Event): void {
    if (!NO_PROGRESS.includes(event.kind === 'agent_event' ? event.event.kind : event.kind)) stall.refresh()
    if (event.kind === 'warning') worker.warn(event.message)
    if (event.kind !== 'turn_end') return
    outcome = event.outcome
    if (parked) hold.stop(parked)
  }

  const session: Session = await openSession(
    {
      ...optionsFor(base, claim),
      stay,
      session: transcript.isRestored ? { from: { key: transcript.id } } : { from: 'new', id: transcript.id },
      toolSources: [(await loadBoardTools()).boardTools(board, claim)],
      onOpen: opening.resolve,
      ask: asker({
        cwd: () => opened.log.conversation.cwd ?? session.cwd,
        answered: () => answered,
        isOpen: ({ agent, callId }) => !agent && opened.log.conversation.open.some(({ call }) => call.id === callId),
        park(question, isOpen) {
          parked ??= { as: 'waiting', question: session.mask.value(question) }
          if (!isOpen) hold.stop(parked)
        },
      }),
    },
    observe,
  ).catch((error: unknown) => {
    // The worker's own options were tried when it started.
    throw error instanceof UserError && (task.delegation || task.budgetUsd !== null)
      ? new TaskError(error.message)
      : error
  })
  stack.defer(session.close)
  const opened = await opening.promise
  const { driver, log, commands } = opened
  hold.progress.costUsd = () => [...session.ledger.values()].reduce((total, { cost }) => total + (cost ?? 0), 0)

  /** The board then sets it aside, and its check is for the attempt that has their work. */
  async function hasGainedDependencies(): Promise<boolean> {
    const now = await unlessAborted(
      worker.reach(board.get(task.id)).catch(() => task),
      hold.stopped,
    )
    return (now ?? task).after.length > claim.dependencies.length
  }

  async function work(): Promise<Verdict> {
    hold.stopped.throwIfAborted()
    const asked = transcript.isRestored ? task.asked : null
    if (asked?.question.callId === kit.CHECK_CALL && asked.answer?.verdict !== 'allow')
      return failed(`The check was not approved${asked.answer?.message ? `: ${asked.answer.message}` : '.'}`, false)
    const prompt = { kind: 'user' as const, origin: task.origin, content: [text(task.prompt)] }
    if (asked) {
      answered = relocate(asked, log, stay)
      resume(answered, opened, asked.question.callId === kit.CHECK_CALL)
    } else driver.prompt([briefing(claim, past, workspace.isCarriedOn), prompt], true)
    const check = task.check === null ? undefined : kit.openCheck(opened, task.check, task.origin === 'owner')

    for (;;) {
      await unlessAborted(session.settled(), hold.stopped)
      if (outcome.reason !== 'completed') return verdictOnOutcome(outcome, task)
      // Nothing may write between the commit and the check.
      await Promise.all(commands.jobs.running().map(({ id }) => commands.jobs.stop(id)))
      const problem = await workspace.commit().catch(messageOf)
      if (problem) return failed(`Its work could not be committed: ${problem}`)
      hold.stopped.throwIfAborted()
      if (!check || (await hasGainedDependencies())) return { as: 'done' }
      const result = await workspace.withBranchHeld(check)
      hold.stopped.throwIfAborted()
      if (result.is === 'passed') return { as: 'done' }
      if (result.is !== 'returned') return { as: 'failed', reason: result.reason, mayRetry: result.is === 'failed' }
      driver.prompt([result.words], true)
    }
  }

  stack.use(addAbortListener(hold.stopped, driver.retire))
  const verdict = await work().catch((error: unknown) => {
    if (hold.stopped.aborted) return hold.stopped.reason as Verdict
    throw error
  })
  stall.close()
  driver.retire()
  await Promise.allSettled(commands.jobs.running().map(({ id }) => commands.jobs.stop(id)))
  await session.end('other')
  await session.idle()
  const entries = [...session.history()].reverse()
  const words = entries.map((entry) => (entry.kind === 'assistant' ? textOf(entry.parts) : ''))
  const summary = clip(session.mask.value(words.findLast((each) => !isBlank(each)) ?? ''), MOST_SUMMARY)
  return { verdict, summary, receipt: kit.receiptOf(entries, () => true) }
}
