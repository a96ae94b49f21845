/** `/goal`: the agent goes on until an evaluator finds the user's criteria met. */
import { goalEnded, goalIn, goalNotice } from '../../../agents/goal/notices'
import { UserError } from '../../../core/errors'
import type { PromptCommand } from '../../slash/command'
import type { Extension, Host } from '../ports'
import type { Pursuit } from './judge'

const LONGEST = 4000
const NONE = 'No goal is set. To set one: /goal CRITERIA'
const INFO = {
  names: ['goal'],
  summary: 'keep working until an evaluator finds the criteria met',
  argument: '[criteria | clear]',
}

export function openGoal(host: Host): Extension {
  const { conversation } = host.log
  let pursuit: Pursuit | undefined
  /** The id of the notice of a goal that the user has cleared. That is the log's last word on it until the next step. */
  let cleared: string | undefined
  const newestNotice = () =>
    conversation.messages.findLast((each) => each.kind === 'notice' && each.topic === 'goal')?.id

  function current(): Pursuit | undefined {
    const criteria = cleared && cleared === newestNotice() ? undefined : goalIn(conversation)
    if (criteria !== pursuit?.criteria) pursuit = criteria ? { criteria, rounds: 0, stalls: 0 } : undefined
    return pursuit
  }

  function show(): string {
    const goal = current()
    if (!goal) return NONE
    const last = goal.last ? [`Not met at check ${goal.rounds}: ${goal.last.reason}`] : []
    return [`Goal: ${goal.criteria}`, ...last, 'To end it: /goal clear'].join('\n')
  }

  function clear(): string {
    const goal = current()
    if (!goal) return NONE
    cleared = newestNotice()
    host.notify(goalEnded('was withdrawn'))
    return `The goal is cleared: ${goal.criteria}`
  }

  const command: PromptCommand = {
    ...INFO,
    instead(argument) {
      if (!argument) return { ...INFO, answer: show }
      return /^(clear|cancel|stop|off)$/i.test(argument) ? { ...INFO, answer: clear } : undefined
    },
    expand(criteria) {
      if (criteria.length > LONGEST)
        throw new UserError(
          `A goal may have ${LONGEST} characters, and this has ${criteria.length}. Put the details in a file, and name it.`,
        )
      pursuit = undefined
      return goalNotice(criteria)
    },
  }

  return {
    commands: () => [command],
    beforeStop: () => async (step) => {
      const goal = current()
      return goal && (await import('./judge')).judge(host, goal, step, () => current() === goal)
    },
  }
}
