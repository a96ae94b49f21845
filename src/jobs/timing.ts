/** When a job is due. Its `cron` is five fields, a name such as `@daily`, `@every 90m`, or one date and time. */
import { Cron } from 'croner'
import { messageOf, UserError } from '../core/errors'
import { oneLine } from '../core/text'

export interface Timing {
  cron: string
  timeZone: string
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3600_000, d: 86_400_000 }
const LONGEST_INTERVAL_MS = 366 * 86_400_000
const LONGEST_LINE = 300

export const localZone = (): string => new Intl.DateTimeFormat().resolvedOptions().timeZone

function intervalMs(text: string): number {
  const parts = /^(\d+[smhd])+$/i.test(text) ? [...text.toLowerCase().matchAll(/(\d+)(.)/g)] : []
  const ms = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0)
  if (ms > 0 && ms <= LONGEST_INTERVAL_MS) return ms
  throw new Error('an interval is from 1s to 366d, and is written as 90s, 5m, 1h30m or 2d')
}

function checkZone(timeZone: string): void {
  try {
    new Intl.DateTimeFormat('en', { timeZone })
  } catch {
    throw new UserError(
      `"${oneLine(timeZone, 60)}" is not a time zone. Use an IANA name, such as Europe/Berlin or UTC.`,
    )
  }
}

/** The first time after `now`, or null if there is none. */
export function nextTime({ cron, timeZone }: Timing, now: number): number | null {
  checkZone(timeZone)
  try {
    if (cron.length > LONGEST_LINE) throw new Error(`it is longer than ${LONGEST_LINE} characters`)
    if (/^@every\b/i.test(cron)) return now + intervalMs(cron.slice('@every'.length).trim())
    if (cron.includes(':') && !/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(cron))
      throw new Error('a single time is written as 2027-03-01T09:30, and 09:30 each day as "30 9 * * *"')
    const { length } = cron.split(/\s+/)
    if (length !== 5 && !/^@|:/.test(cron))
      throw new Error(`it needs 5 fields (minute, hour, day, month, weekday), and has ${cron ? length : 0}`)
    // As in Vixie cron, a job at stated hours runs once on a night when the clocks change.
    const parsed = new Cron(cron, { timezone: timeZone, fixedTimeRule: 'no-wildcard' })
    return parsed.nextRun(new Date(now))?.getTime() ?? null
  } catch (error) {
    const cause = oneLine(messageOf(error).replace(/^Cron\w*: |\.$/g, ''), 200)
    throw new UserError(`The schedule "${oneLine(cron, 60)}" is not valid: ${cause}.`)
  }
}
