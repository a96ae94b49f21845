/** What a list says of a session, from the first lines of its log. */
import { messageOf } from '../core/errors'
import { linesForward } from '../host/lines'
import { type Description, describe, type StoredSession } from './catalog'
import { isNewborn, parseLine } from './format'

export type Summary = StoredSession & Description

/** A log whose header is lost still has an entry among these. */
const OPENING_LINES = 20

/** Why this file cannot be read as a log, if it cannot. */
export function problemWith(log: string): string | undefined {
  let first: string | undefined
  try {
    for (const { text } of linesForward(log).take(OPENING_LINES)) {
      first ??= text
      const { header, entries } = parseLine(text, log)
      if (header || entries.length > 0) return undefined
    }
  } catch (error) {
    return messageOf(error).includes(log) ? messageOf(error) : `Cannot read ${log}: ${messageOf(error)}`
  }
  return isNewborn(first ?? '') ? undefined : `${log} is not a Latigo session log.`
}

export function summarize(session: StoredSession): Summary {
  const problem = problemWith(session.log)
  return { ...session, ...(problem ? { problem } : describe(session)) }
}
