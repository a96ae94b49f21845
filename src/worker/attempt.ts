/** One claim, from its worktree to the board's record of how it ended. */
import { addAbortListener } from 'node:events'
import type { Claim, Ending, Work } from '../core/board'
import { budgetLeft } from '../core/board-tasks'
import { messageOf } from '../core/errors'
import { NOTHING_DONE } from '../core/receipt'
import { listOf, oneLine } from '../core/text'
import { runAgent, type Told } from './agent'
import { failed, Outage, verdictOnError } from './blame'
import { type Hold, holdLease } from './hold'
import { pastOf } from './past'
import type { Verdict, Worker } from './ports'
import { openWorkspace, type Workspace } from './workspace'

interface Result {
  verdict: Verdict
  work?: Work | undefined
}

/** Commits and pushes what the agent left. The worktree goes only once its files are on the branch. */
async function keepWork(worker: Worker, workspace: Workspace, told: Told, given: Verdict): Promise<Result> {
  const { stay } = workspace
  let verdict = given
  // What has changed since the check began is the check's doing, and no part of the result.
  const problem = verdict.as === 'done' ? undefined : await workspace.commit().catch(messageOf)
  if (problem) {
    worker.warn(`The worktree ${stay.worktree.path} is kept, since its work could not be committed: ${problem}`)
    if (verdict.as === 'waiting') verdict = failed(`Its work could not be committed: ${problem}`)
  } else
    await stay
      .remove({ keepsBranch: true })
      .catch((error: unknown) => worker.warn(`The worktree ${stay.worktree.path} is kept: ${messageOf(error)}`))
  if (verdict.as === 'lost') return { verdict }

  const { files, ...described } = await workspace.describe()
  const work = { ...described, summary: told.summary, receipt: { ...told.receipt, filesChanged: files } }
  const isNeeded = verdict.as === 'done' || verdict.as === 'waiting'
  if (!isNeeded && work.commit === work.start) return { verdict, work: verdict.as === 'failed' ? work : undefined }
  try {
    await worker.remote?.push(work.branch, work.commit)
  } catch (error) {
    if (isNeeded) return { verdict: verdictOnError(error), work }
    worker.warn(messageOf(error))
  }
  return { verdict, work }
}

async function attempt(worker: Worker, claim: Claim, hold: Hold): Promise<Result> {
  const { budgetUsd, costUsd } = claim.task
  if ((budgetLeft(claim.task, claim.dependencies) ?? 1) <= 0)
    return {
      verdict: failed(`Reached the budget of $${budgetUsd}: it has spent $${costUsd.toFixed(4)} itself.`, false),
    }
  const past = await pastOf(worker, claim).catch((error: unknown) => {
    throw new Outage(messageOf(error))
  })
  const workspace = await openWorkspace(worker, claim, past)
  try {
    hold.progress.branch = workspace.branch
    const { verdict, ...told } = await runAgent(worker, { claim, past, workspace, hold }).catch((error: unknown) => ({
      verdict: verdictOnError(error),
      summary: '',
      receipt: NOTHING_DONE,
    }))
    return await keepWork(worker, workspace, told, verdict)
  } finally {
    workspace.stay.end()
  }
}

function endingOf({ verdict, work }: Result): Ending | undefined {
  if (verdict.as === 'released') return { as: 'released', work, reason: verdict.reason }
  if (verdict.as === 'failed') return { ...verdict, work }
  return verdict.as === 'lost' || !work ? undefined : { ...verdict, work }
}

function lineOn(ending: Ending, { task }: Claim): string {
  if (ending.as === 'waiting')
    return `waiting: ${ending.question.tool} needs approval. See: latigo board show ${task.id}`
  if (ending.as !== 'done') return `${ending.as}: ${oneLine(ending.reason, 600)}`
  const { branch, changedTests } = ending.work
  const tests = changedTests.length > 0 ? `, and it changed existing tests (${listOf(changedTests, 5)})` : ''
  return `done: ${branch}, ${task.check === null ? 'unchecked' : 'check passed'}${tests}`
}

/** Never rejects. */
export async function runAttempt(worker: Worker, claim: Claim, askedAt: number): Promise<Verdict> {
  const { task, lease } = claim
  const say = (words: string) => worker.say(`${task.id} ${words}`)
  using hold = holdLease(worker, lease, askedAt)
  using _ = addAbortListener(worker.halted, () => hold.stop({ as: 'released', reason: 'The worker was stopped.' }))
  say(`running: attempt ${lease.attempt}${task.asked?.answer ? ', after its answer' : ''}: ${oneLine(task.prompt, 80)}`)
  const result = await attempt(worker, claim, hold).catch((error: unknown) => ({ verdict: verdictOnError(error) }))
  const ending = worker.site.mask.value(endingOf(result))
  const isTaken = await hold.settle(ending)
  if (!ending || !isTaken) {
    const kept = hold.progress.branch ? ` Its work is kept on ${hold.progress.branch}.` : ''
    say(`dropped: it was cancelled, or its lease ran out.${kept}`)
    return result.verdict
  }
  // The board decides what follows, as when the agent has split its task.
  const now = await worker.reach(worker.board.get(task.id)).catch(() => undefined)
  if (ending.as === 'done' && now && now.state !== 'done') say('set aside: it goes on after the tasks that it added')
  else
    say(lineOn(ending, claim) + (ending.as === 'failed' && now && now.state !== 'failed' ? ' It is tried again.' : ''))
  return result.verdict
}
