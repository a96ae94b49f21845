/** The step checks that every turn has. Each is made anew for a turn, and counts within it. */
import { callsOf, textOf } from '../core/content'
import { notice } from '../core/entry'
import type { StepCheck } from '../core/step'

const MAX_CONTINUATIONS = 3
const NUDGE_AT = 3
const STOP_AT = 6

export function continueCutReplies(): StepCheck {
  let cutsInARow = 0
  return ({ reply }) => {
    cutsInARow = reply.stop === 'output_cap' ? cutsInARow + 1 : 0
    if (cutsInARow === 0) return undefined
    if (cutsInARow > MAX_CONTINUATIONS)
      return {
        reason: 'unfinished',
        message: `The reply was still cut off at the output limit after ${MAX_CONTINUATIONS} continuations.`,
      }
    return notice(
      'cut_off',
      'Your reply was cut off at the output limit. Go on from the exact point where it stopped, with no recap. Split a large tool call into several smaller ones.',
    )
  }
}

/**
 * Counts calls that fail with the same arguments. A call that changes something starts the count
 * again, so running a failing test between edits is never a loop; reading between tries does not.
 */
export function stopRepeatedFailures(): StepCheck {
  const failures = new Map<string, number>()
  return ({ reply, results }) => {
    let worst = { name: '', times: 0 }
    for (const [index, call] of callsOf(reply.parts).entries()) {
      const result = results[index]
      if (!result?.isError) {
        if (result?.view) failures.clear()
        continue
      }
      // Output that differs in more than its numbers, such as timings, is news and not a repeat.
      const key = JSON.stringify([call.name, call.input, textOf(result.content).replace(/\d+/g, '')])
      const times = (failures.get(key) ?? 0) + 1
      failures.set(key, times)
      if (times > worst.times) worst = { name: call.name, times }
    }
    const fact = `The same ${worst.name} call has failed ${worst.times} times in the same way`
    if (worst.times >= STOP_AT)
      return { reason: 'repeating', message: `Stopped. ${fact}. Use --continue to go on with new directions.` }
    if (worst.times < NUDGE_AT) return undefined
    return notice(
      'repeating',
      `${fact}, and will again. Work out the cause and do something else, or stop and tell the user what blocks you.`,
    )
  }
}
