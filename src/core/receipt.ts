/** What a turn did, as the harness saw it and whatever the model says. */
import { count, listOf, oneLine } from './text'

export interface CheckRun {
  command: string
  /** The check's own, and null where that is not known. */
  exitCode: number | null
  /** Where it ran, if that is known. */
  folder?: string
  /** Its script changed files ahead of it and behind it, as with a stash, so it may have seen other files than are left. */
  isAside?: boolean
  /** Files changed between it and a later check. */
  isStale?: boolean
}

/** The checks of one script. */
export interface Checked {
  checks: CheckRun[]
  /** Whether another of its commands may have changed files after the last check with a known result. */
  mayEditAfterChecks: boolean
}

/** A shell function. `PROBE 2` reports the status of the command before it as probe 2's, and returns that status. */
export const PROBE = '__latigo_probe'

export interface Report {
  probe: number
  code: number
  folder: string
}

export interface Watch {
  /** What to run in the script's place: the same, with probes. */
  script: string
  /** The script's `code` is null if it has not exited by itself. */
  outcome(reports: Report[], script: { code: number | null; folder: string }): Checked
}

export interface Receipt {
  /** Sorted, and relative to the session's folder. */
  filesChanged: string[]
  checks: CheckRun[]
  /** Only a check with a known result counts, so it is also true if files changed and there was none. */
  editedAfterLastCheck: boolean
}

export const NOTHING_DONE: Receipt = { filesChanged: [], checks: [], editedAfterLastCheck: false }

/** For two turns, one after the other. */
export const joinReceipts = (first: Receipt, next: Receipt): Receipt => ({
  filesChanged: [...new Set([...first.filesChanged, ...next.filesChanged])].sort(),
  checks: [
    ...first.checks.map((run) => (next.filesChanged.length > 0 ? { ...run, isStale: true } : run)),
    ...next.checks,
  ],
  editedAfterLastCheck:
    next.editedAfterLastCheck || (first.editedAfterLastCheck && next.checks.every(({ exitCode }) => exitCode === null)),
})

const FILES_SHOWN = 5
const CHECKS_SHOWN = 3

export const hasFailed = ({ exitCode }: CheckRun): boolean => !!exitCode

const FAILURE = /^\W*(not ok|error\b|\w*Error\b|fail(ed|ure)?\b|panic|Traceback)|[✖✗×●] |\bFAILED\b|: (fatal )?error\b/i

/** For a line of a command's output. */
export const looksLikeFailure = (line: string): boolean => FAILURE.test(line.slice(0, 300))

const short = (text: string) => oneLine(text, 80)

/** A long path loses its start, since the file's name is at its end. */
const shortPath = (path: string) => short(path.length > 80 ? path.replace(/^.+?(?=\/.{1,60}$)/s, '…') : path)

function filesLine(paths: string[]): string {
  if (paths.length === 0) return 'Changed no files.'
  return `Changed ${count(paths.length, 'file')}: ${listOf(paths.map(shortPath), FILES_SHOWN)}`
}

/** A pass in one package says nothing of another, and a run with no result does not cancel a failure. */
const replaces = (later: CheckRun, run: CheckRun) =>
  later.command === run.command &&
  (run.exitCode === null || (later.exitCode !== null && !later.isAside && later.folder === run.folder))

/** A line for each command, by its latest run. The worst come first, so that the cut never hides them. */
function checkLines(checks: CheckRun[]): string[] {
  const rank = ({ exitCode }: CheckRun) => (exitCode ? 0 : exitCode === null ? 1 : 2)
  const latest = checks
    .filter((run, index) => !checks.some((later, at) => at > index && replaces(later, run)))
    .sort((a, b) => rank(a) - rank(b))
  const lines = latest.slice(0, CHECKS_SHOWN).map((run) => {
    const { command, exitCode, folder } = run
    const isAmbiguous = latest.some((other) => other.command === command && other.folder && other.folder !== folder)
    const name = short(command) + (folder && isAmbiguous ? ` (in ${short(folder.split('/').at(-1) || '/')})` : '')
    if (exitCode) return `Check failed with exit code ${exitCode}: ${name}`
    const failures = checks.filter((earlier) => hasFailed(earlier) && replaces(run, earlier)).length
    const history = failures > 0 ? ` after ${count(failures, 'failure')}` : ''
    return `Check ${exitCode === 0 ? 'passed' : 'has no known result'}${history}${run.isStale && exitCode === 0 ? ', before later edits' : ''}: ${name}`
  })
  const rest = latest.slice(CHECKS_SHOWN)
  if (rest.length === 0) return lines
  return [
    ...lines,
    `${count(rest.length, 'more check')}, of which ${rest.filter((run) => run.exitCode === 0).length} passed.`,
  ]
}

/** Six lines at most. */
export function fullReceiptLines({ filesChanged, checks, editedAfterLastCheck }: Receipt): string[] {
  if (checks.length === 0) return [filesLine(filesChanged), 'No check ran.']
  const hasResult = checks.some(({ exitCode }) => exitCode !== null)
  const which = checks.at(-1)?.exitCode === null ? 'check with a known result' : 'check'
  const caveat = editedAfterLastCheck && hasResult ? [`Files changed after the last ${which}.`] : []
  return [filesLine(filesChanged), ...checkLines(checks), ...caveat]
}

/** None if nothing changed and no check failed. */
export const receiptLines = (receipt: Receipt): string[] =>
  receipt.filesChanged.length === 0 && !receipt.checks.some(hasFailed) ? [] : fullReceiptLines(receipt)
