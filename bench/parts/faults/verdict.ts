/** Whether a trial ended as it may, given the faults that struck it. */
import { constants } from 'node:os'
import { type Fault, RETRIES } from './plan'
import { FINISHED, PROOFS } from './task'
import { type Ending, PROMPT, RESUMED, type Trial } from './trial'

export const OUTCOMES = ['done', 'done in part', 'clear error', 'stopped', 'failed'] as const
export type Outcome = (typeof OUTCOMES)[number]

/** A stack, or the words of the JavaScript engine. */
export const ENGINE_WORDS =
  /hit a bug|Could not run|^\s+at .*:\d+|\$bunfs|TypeError|is not an? (object|function)|not iterable|\bundefined\b|\[object Object\]/m

/** What a run says along the way, which is not why it ended. */
const ASIDES = /Retry \d|Background job|The checkpoint store/

const LAST_RETRY = /Retry (\d+) of \1 in/

/** An error must name its cause. */
const CAUSES: Partial<Record<Fault['kind'], RegExp>> = {
  'cut stream': /broke off|overloaded|503: unavailable|connection|answered with an error/i,
  'stalled stream': /went silent|API_TIMEOUT_MS/,
  '429': /rate limit|429/i,
  '529': /overloaded|529/i,
  'garbage reply': /broke off|reply|answer/i,
  'full disk': /no space left|disk is full/i,
}

const isMangled = (fault: Fault) => fault.kind === 'garbage reply' && fault.how === 'mangled'

const outlastRetries = (struck: Fault[]) =>
  struck.reduce((sum, fault) => sum + ('times' in fault ? fault.times : 0), 0) > RETRIES ||
  // Its short timeout may also end a sound reply on a loaded machine.
  struck.some(({ kind }) => kind === 'stalled stream')

/** Whether a fault accounts for this part of the task being undone. A mangled reply may well be a valid, different one. */
function isExcused(part: string, struck: Fault[]): boolean {
  if (struck.some((fault) => fault.kind === 'full disk' || isMangled(fault))) return true
  if (part === 'mcp') return struck.some(({ kind }) => kind === 'dying MCP server')
  return part === 'child' && (outlastRetries(struck) || struck.some(({ kind }) => kind === 'garbage reply'))
}

function checkManners(name: string, { hasHung, orphans, stdout, stderr, seen }: Ending): void {
  if (hasHung) throw new Error(`${name} hung`)
  if (orphans.length > 0) throw new Error(`${name} left orphans: ${orphans.join('; ')}`)
  const unclear = `${stdout}\n${stderr}\n${seen ?? ''}`.split('\n').find((line) => ENGINE_WORDS.test(line))
  if (unclear) throw new Error(`${name} said: ${unclear}`)
}

function outcomeOf({ code, signal, stdout, stderr, seen = '' }: Ending, struck: Fault[]): Outcome {
  const sent = struck.find((fault) => fault.kind === 'signal')?.signal
  if (sent && (signal === sent || code === 128 + constants.signals[sent])) return 'stopped'
  if (code === 0) {
    const undone = Object.entries(PROOFS).flatMap(([part, proof]) => (seen.includes(proof) ? [] : part))
    if (stdout.trim() !== FINISHED && !struck.some(isMangled)) throw new Error(`it ended well, but said: ${stdout}`)
    const lost = undone.filter((part) => !isExcused(part, struck))
    if (lost.length > 0) throw new Error(`it ended well, without its ${lost.join(', ')}`)
    return undone.length > 0 ? 'done in part' : 'done'
  }
  const said = `${stdout}${stderr}`.split('\n').filter((line) => !ASIDES.test(line))
  const causes = struck.filter(({ kind }) => said.some((line) => CAUSES[kind]?.test(line)))
  if (code !== 1 || causes.length === 0) throw new Error(`it ended with ${signal ?? code}: ${stdout}${stderr}`)
  const hasUsedRetries = outlastRetries(struck) && LAST_RETRY.test(stderr)
  if (!hasUsedRetries && !struck.some(({ kind }) => kind === 'full disk' || kind === 'garbage reply'))
    throw new Error(`it gave up with retries to spare: ${stderr}`)
  return 'clear error'
}

/** Throws with what was wrong. */
export function judge({ struck, faulty, resumed, violations, runs }: Trial): Outcome {
  checkManners('the run', faulty)
  if (violations[0]) throw new Error(`the server objects: ${violations[0]}`)
  const outcome = outcomeOf(faulty, struck)
  checkManners('the resume', resumed)
  if (resumed.code !== 0 || resumed.stdout.trim() !== RESUMED)
    throw new Error(`the resume ended with ${resumed.signal ?? resumed.code}: ${resumed.stdout}${resumed.stderr}`)
  const forgotten = [PROMPT, ...Object.values(PROOFS)].find(
    (words) => faulty.seen?.includes(words) && !resumed.seen?.includes(words),
  )
  if (forgotten) throw new Error(`the resume has forgotten "${forgotten}"`)
  if (runs > 1) throw new Error(`a command ran ${runs} times`)
  return outcome
}
