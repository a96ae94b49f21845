/** What every stored session has spent, by local day, project and model. */
import { basename, dirname } from 'node:path'
import type { Charge, Entry } from '../core/entry'
import type { Env } from '../core/env'
import { messageOf, UserError } from '../core/errors'
import { isCharge, nothingSpent, type Spent, spend, spendOn } from '../core/ledger'
import { count, localIso } from '../core/text'
import { linesForward } from '../host/lines'
import { folderOf, projectFolders, type StoredSession, sessionsIn } from '../session/catalog'
import { isNewborn, parseLine } from '../session/format'
import { importedLeaf } from '../session/import/store'
import { readMeta } from '../session/place'

export interface UsageReport {
  /** The first and the last local day, as YYYY-MM-DD. */
  from: string
  to: string
  total: Spent
  /** Part of the total. It is counted from the main agents' logs, and the children's own are not read. */
  ofChildren: Spent
  byDay: Map<string, Spent>
  byProject: Map<string, Spent>
  byModel: Map<string, Spent>
  /** What was left out, and why. */
  notes: string[]
}

const localDay = (date: Date): string => localIso(date).slice(0, 10)

/** Counted in days of the calendar, which need not have 24 hours. */
function startOfPeriod(days: number, now: Date): Date {
  const start = new Date(now.getFullYear(), now.getMonth(), now.getDate() - days + 1)
  return start.getTime() > 0 ? start : new Date(0)
}

/** The charges of every branch. An import has no epoch until Latigo carries it on, and the same holds for its forks. */
function* chargesIn(
  session: StoredSession,
  notes: string[],
): Generator<{ charge: Charge & Entry; isImported: boolean }> {
  let isImported = !!(importedLeaf(session) ?? readMeta(session).forkedFrom)
  let isLog = false
  let firstLine: string | undefined
  let damaged = 0
  for (const { text } of linesForward(session.log)) {
    firstLine ??= text
    const { header, entries, isDamaged } = parseLine(text, session.log)
    isLog ||= !!header || entries.length > 0
    // A last line without its end may be being written.
    if (isDamaged && text.endsWith('\n')) damaged++
    for (const entry of entries) {
      if (entry.kind === 'epoch') isImported = false
      if (isCharge(entry) && !Number.isNaN(Date.parse(entry.time))) yield { charge: entry, isImported }
      else if (entry.kind === 'assistant' || entry.kind === 'usage') damaged++
    }
  }
  if (!isLog && !isNewborn(firstLine ?? '')) notes.push(`${session.log} is not a Latigo session log.`)
  else if (damaged > 0) notes.push(`Left out ${count(damaged, 'damaged line')} of ${session.log}.`)
}

export function usageOver(env: Env, days: number): UsageReport {
  const now = new Date()
  const start = startOfPeriod(days, now)
  const report: UsageReport = {
    from: localDay(start),
    to: localDay(now),
    total: nothingSpent(),
    ofChildren: nothingSpent(),
    byDay: new Map(),
    byProject: new Map(),
    byModel: new Map(),
    notes: [],
  }
  // A fork's copies keep their ids.
  const counted = new Set<string>()
  let imported = 0

  function add(session: StoredSession): void {
    const project = folderOf(session) ?? basename(dirname(session.log))
    for (const { charge, isImported } of chargesIn(session, report.notes)) {
      const time = new Date(charge.time)
      if (time < start || counted.has(charge.id)) continue
      counted.add(charge.id)
      if (isImported) {
        imported++
        continue
      }
      spend(report.total, charge)
      if (charge.kind === 'usage' && charge.agent) spend(report.ofChildren, charge)
      spendOn(report.byDay, localDay(time), charge)
      spendOn(report.byProject, project, charge)
      spendOn(report.byModel, charge.model, charge)
    }
  }

  const recent = sessionsIn(projectFolders(env)).filter(({ updated }) => updated >= start.getTime())
  // Originals first, so that what they spent goes to their project.
  const { originals = [], forks = [] } = Object.groupBy(recent.reverse(), (session) =>
    readMeta(session).forkedFrom ? 'forks' : 'originals',
  )
  for (const session of [...originals, ...forks]) {
    try {
      add(session)
    } catch (error) {
      report.notes.push(error instanceof UserError ? error.message : `Cannot read ${session.log}: ${messageOf(error)}`)
    }
  }
  if (imported > 0) report.notes.push(`Left out ${count(imported, 'request')} imported from Claude Code.`)
  return report
}
