/** Makes a script report the status of each of its checks, which a pipe or an `|| true` would hide. */
import { type Checked, type CheckRun, PROBE, type Report, type Watch } from '../../../core/receipt'
import { clip } from '../../../core/text'
import { namesListedProgram } from './list'
import { type Setup, type Site, type Survey, survey } from './survey'

const COMMAND_CHARACTERS = 500

/** `&& :` keeps `set -e` from ending the shell ahead of the probe, which then returns the check's status as its own. */
function withProbes(script: string, sites: Site[]): string {
  const insertions = sites.flatMap(({ pos, end, status }, index) =>
    status === 'probe'
      ? [
          { at: pos, text: '{ ' },
          { at: end, text: ` && :; ${PROBE} ${index}; }` },
        ]
      : [],
  )
  return insertions
    .sort((a, b) => b.at - a.at)
    .reduce((probed, { at, text }) => probed.slice(0, at) + text + probed.slice(at), script)
}

type Ended = Parameters<Watch['outcome']>[1]

function runsOf({ status, repeats, command: whole }: Site, reports: Report[], script: Ended): CheckRun[] {
  const command = clip(whole, COMMAND_CHARACTERS)
  const endings: Ended[] = status === 'script' ? [script] : reports
  // Each result once, at its last showing, so that a long loop stays short.
  const distinct = new Map(endings.toReversed().map((ending) => [`${ending.code} ${ending.folder}`, ending]))
  const runs = [...distinct.values()].reverse().map(({ code, folder }) => ({ command, exitCode: code, folder }))
  // Each round checks something else, so a later pass must not read as the failure mended.
  if (command.includes('$')) runs.sort((a, b) => Number(!!a.exitCode) - Number(!!b.exitCode))
  // A loop that was cut short may have been in the middle of another round.
  return runs.length === 0 || (repeats && script.code === null) ? [...runs, { command, exitCode: null }] : runs
}

function outcomeOf({ sites, editsEnd, firstEdit }: Survey, reports: Report[], script: Ended): Checked {
  const runs = sites.map((site, index) =>
    runsOf(
      site,
      reports.filter(({ probe }) => probe === index),
      script,
    ),
  )
  const known = sites.filter((_, index) => runs[index]?.some(({ exitCode }) => exitCode !== null))
  const last = Math.max(0, ...known.map(({ pos }) => pos))
  const isAside = firstEdit <= last && editsEnd > last
  return {
    checks: runs.flat().map((run) => (isAside ? { ...run, isAside } : run)),
    mayEditAfterChecks: editsEnd > last,
  }
}

/** Undefined for a script with no check. */
export function watchChecks(script: string, setup: Setup): Watch | undefined {
  if (setup.patterns.length === 0 && !namesListedProgram(script)) return undefined
  let found: Survey
  try {
    found = survey(script, setup)
  } catch {
    return undefined // It is nested too deeply to follow, and may still run.
  }
  if (found.sites.length === 0) return undefined
  return { script: withProbes(script, found.sites), outcome: (reports, ended) => outcomeOf(found, reports, ended) }
}
