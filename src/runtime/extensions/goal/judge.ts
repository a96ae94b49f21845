/** One round of a goal: asks the evaluator, tells the user, and ends the turn or sends the agent back. */
import { EVALUATOR, evaluationOf, type GoalVerdict, VERDICT_SCHEMA } from '../../../agents/goal/evaluation'
import { goalEnded } from '../../../agents/goal/notices'
import { textOf } from '../../../core/content'
import { type Notice, notice, type Outcome } from '../../../core/entry'
import { messageOf } from '../../../core/errors'
import type { Step } from '../../../core/step'
import { clip, count, listOf, oneLine } from '../../../core/text'
import type { Host } from '../ports'

const MAX_STALLS = 3
/** For a session without a budget, whose evaluator always sees progress. */
const MAX_ROUNDS = 50
const REASON_LIMIT = 4000

/** The counts start again on a resume. */
export interface Pursuit {
  criteria: string
  rounds: number
  /** Rounds in a row without progress. */
  stalls: number
  last?: { reason: string; activity: string }
}

/** It changes with each call, each edit and each prompt. */
const activityOf = ({ log: { conversation } }: Host) => `${conversation.callIds.size} ${conversation.revision}`

/** The verdict, or why there is none. */
async function evaluate(host: Host, { criteria, last }: Pursuit, step: Step): Promise<GoalVerdict | string> {
  const { answer, problem, status, receipt } = await (await host.children()).run(
    {
      definition: EVALUATOR,
      purpose: 'goal',
      description: 'Check the goal',
      prompt: evaluationOf(criteria, textOf(step.reply.parts, '\n\n'), last?.reason),
      answerSchema: VERDICT_SCHEMA,
    },
    step.signal,
  )
  if (receipt.filesChanged.length > 0)
    host.warn(`Files changed while the goal's evaluator ran its commands: ${listOf(receipt.filesChanged, 5)}`)
  return (answer as GoalVerdict | undefined) ?? problem ?? (status === 'stopped' ? 'It was stopped.' : 'It gave none.')
}

/** `isSet` tells whether the user still wants this goal. */
export async function judge(
  host: Host,
  goal: Pursuit,
  step: Step,
  isSet: () => boolean,
): Promise<Outcome | Notice | undefined> {
  const waiting = host.tasks.running().length
  if (waiting > 0) return void host.warn(`The goal's check waits for ${count(waiting, 'background task')}.`)
  const hasActed = goal.last?.activity !== activityOf(host)
  const found = await evaluate(host, goal, step).catch(messageOf)
  if (step.signal.aborted || !isSet()) return undefined

  function giveUp(why: string): Outcome {
    host.log.append(goalEnded('was given up'))
    return { reason: 'goal_unmet', message: `The goal has ended, and is not confirmed: ${why}` }
  }
  // A spent budget leaves the goal set, for a run that has more.
  if (typeof found === 'string')
    return (await host.children()).limitReached() ?? giveUp(`the evaluator gave no verdict. ${found}`)
  const reason = clip(found.reason, REASON_LIMIT)
  if (found.verdict === 'impossible') return giveUp(`the evaluator finds it impossible. ${reason}`)
  if (found.verdict === 'met') {
    host.log.append(goalEnded('was met'))
    return void host.warn(`Goal met: ${oneLine(reason, 600)}`)
  }

  goal.stalls = !goal.last || (hasActed && found.progress) ? 0 : goal.stalls + 1
  goal.rounds++
  goal.last = { reason, activity: activityOf(host) }
  if (goal.stalls === MAX_STALLS) return giveUp(`${MAX_STALLS} checks in a row found no progress. ${reason}`)
  if (goal.rounds === MAX_ROUNDS) return giveUp(`it was still not met after ${MAX_ROUNDS} checks. ${reason}`)
  host.warn(`Goal not met (check ${goal.rounds}): ${oneLine(reason, 600)}`)
  return notice(
    'goal-verdict',
    `The goal is not met, so go on. The evaluator's finding, which is not the user's words:\n${reason}`,
  )
}
