/** Makes a script report the status of each of its checks, which a pipe or an `|| true` would hide. */
import { type CheckRun, PROBE, type Report, type Watch } from '../../../core/receipt'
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

function outcomeOf(
  { sites, editsEnd }: Survey,
  reports: Report[],
  scriptCode: number | null,
): ReturnType<Watch['outcome']> {
  const runs = sites.flatMap((site, index) => {
    const reported = reports.filter(({ probe }) => probe === index).map(({ code }) => code)
    // Each code once, in the order of its last showing, so that a long loop stays short.
    const codes: CheckRun['exitCode'][] =
      site.status === 'script' ? [scriptCode] : [...new Set(reported.reverse())].reverse()
    // A loop that was cut short may have been in the middle of another round.
    if (codes.length === 0 || (site.repeats && scriptCode === null)) codes.push(null)
    return codes.map((exitCode) => ({ site, exitCode }))
  })
  const lastStart = Math.max(0, ...runs.map(({ site, exitCode }) => (exitCode === null ? 0 : site.pos)))
  return {
    checks: runs.map(({ site, exitCode }) => ({ command: clip(site.command, COMMAND_CHARACTERS), exitCode })),
    mayEditAfterChecks: editsEnd > lastStart,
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
  return { script: withProbes(script, found.sites), outcome: (reports, code) => outcomeOf(found, reports, code) }
}
