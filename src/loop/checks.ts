/** The step checks that every turn has. Each is made anew for a turn, and counts within it. */
import { callsOf, type ToolCall, textOf } from '../core/content'
import { notice, type ToolResult } from '../core/entry'
import type { StepCheck } from '../core/step'

const MAX_CONTINUATIONS = 3
const NUDGE_AT = 3
const STOP_AT = 6

/** For a reply that falls short: one that was cut off, or one that holds nothing. */
export function continueCutReplies(): StepCheck {
  const checks = [continueAtOutputCap(), nudgeEmptyReplies()]
  return async (step) => (await Promise.all(checks.map((check) => check(step)))).find(Boolean)
}

function nudgeEmptyReplies(): StepCheck {
  let [hasDoneAnything, wasNudged] = [false, false]
  return ({ reply }) => {
    const isEmpty = reply.parts.every((part) => part.type === 'thinking')
    hasDoneAnything ||= !isEmpty
    if (!isEmpty || reply.stop === 'output_cap') return undefined
    if (wasNudged)
      return hasDoneAnything ? undefined : { reason: 'unfinished', message: 'The model gave an empty reply twice.' }
    wasNudged = true
    return notice('empty_reply', 'Your reply had no text and no tool call. Go on with the task, or give your answer.')
  }
}

function continueAtOutputCap(): StepCheck {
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

/** Durations and clock times differ from run to run. Any other number, such as a count of failures, is news. */
const TIMINGS = /\d+(?:[.:]\d+)+|\d+ ?[mµn]?s\b/g

/** So do the names that Latigo adds: a command's id, which names its output file, its process group, and a blob. */
const OWN_NAMES = /\bb[\da-f]{7}\b|process group \d+|\/[\da-f]{32}\b/g

const failureKey = (call: ToolCall, result: ToolResult): string =>
  JSON.stringify([call.name, call.input, textOf(result.content).replace(OWN_NAMES, '').replace(TIMINGS, '')])

/**
 * Counts the replies in which a call fails in the same way. A call that may have changed something starts
 * the count again, so running a failing test between edits is never a loop; reading between tries does not.
 */
export function stopRepeatedFailures(): StepCheck {
  const known = new Set<string>()
  const counts = new Map<string, number>()
  return ({ reply, results }) => {
    const failed = new Map<string, string>()
    for (const [index, call] of callsOf(reply.parts).entries()) {
      const result = results[index]
      const key = result?.isError ? failureKey(call, result) : undefined
      // Edits and commands have a view. A command that fails in a new way may have edited files first.
      if (result?.view && !(key && known.has(key))) {
        counts.clear()
        failed.clear()
      }
      if (!key) continue
      known.add(key)
      failed.set(key, call.name)
    }

    let worst = { name: '', times: 0 }
    for (const [key, name] of failed) {
      const times = (counts.get(key) ?? 0) + 1
      counts.set(key, times)
      if (times > worst.times) worst = { name, times }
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
