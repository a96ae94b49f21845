/** Turns a session's events into one of the three output formats. */
import type { TurnEnd } from '../core/entry'
import type { UserError } from '../core/errors'
import type { Event } from '../core/event'
import type { Waiting } from '../core/model'
import { joinReceipts, NOTHING_DONE, receiptLines } from '../core/receipt'
import type { Frame } from '../core/shapes'
import type { Session } from '../runtime'
import { commentary } from './commentary'
import type { Flags } from './flags'
import { childFrames } from './frames/children'
import { hookFrames } from './frames/hooks'
import { messageFrames } from './frames/messages'
import { type Result, refusalFrame, resultFrame } from './frames/result'
import { countEvent, newTally } from './frames/tally'

export interface Output {
  out(text: string): void
  warn(message: string): void
  wait(news: Waiting): void
}

export interface Printer {
  /** Until this is called, only warnings are printed. */
  attach(session: Session): void
  print(event: Event): void
  /** Prints the answer that was held back. `isCutShort` if the work in the background was stopped. */
  conclude(isCutShort: boolean): void
  /** For a run that could not start, and whose caller expects a result all the same. */
  refuse(error: UserError): void
  /** Whether the latest turn ended in an error. */
  hasFailed(): boolean
}

/** Claude Code prints these on stdout, where scripts look for them. */
const LIMITS = ['max_turns', 'budget_exhausted']

export function createPrinter(flags: Flags, { out, warn, wait }: Output): Printer {
  const format = flags.outputFormat
  const detail = { showDenials: format === 'text', showCalls: format === 'text' && !!flags.verbose }
  const wantsMessages = format === 'stream-json' || (format === 'json' && !!flags.verbose)
  /** Scripts read these as one answer, however many turns it took. */
  const hasOneAnswer = format !== 'stream-json' && flags.inputFormat !== 'stream-json'
  const held: Frame[] = []
  /** Hooks can start before the session's id is known here. */
  const early: Frame[] = []
  let session: Session | undefined
  let framers: ((event: Event) => Frame[])[] = []
  /** The last end, with the receipts of all that are not printed yet. */
  let unreported: TurnEnd | undefined
  let wasInterrupted = false
  let tally = newTally()
  let hasFailed = false

  function send(frame: Frame): void {
    const stamped = {
      ...frame,
      session_id: session?.id ?? crypto.randomUUID(),
      uuid: frame.uuid ?? crypto.randomUUID(),
    }
    if (format === 'stream-json') out(`${JSON.stringify(stamped)}\n`)
    else held.push(stamped)
  }

  function finish(result: Result): void {
    hasFailed = result.is_error
    const said = result.result ?? result.errors?.join('\n') ?? ''
    if (format === 'text' && result.partial_result) out(`${result.partial_result}\n`)
    if (format !== 'text') send(result)
    else if (!result.is_error) out(`${said}\n`)
    else if (LIMITS.includes(result.terminal_reason ?? '')) out(`Error: ${said}\n`)
    else warn(said)
    if (format === 'json') out(`${JSON.stringify(flags.verbose ? held.splice(0) : held.pop())}\n`)
  }

  function hold({ outcome, receipt = NOTHING_DONE }: TurnEnd): void {
    // The answer will be a later turn's, which must not hide this.
    if (unreported && 'message' in unreported.outcome) warn(unreported.outcome.message)
    unreported = {
      kind: 'turn_end',
      outcome,
      receipt: unreported?.receipt ? joinReceipts(unreported.receipt, receipt) : receipt,
    }
    wasInterrupted = outcome.reason === 'interrupted'
  }

  function report(): void {
    if (!unreported || !session) return
    finish(resultFrame(tally, unreported, session))
    if (format === 'text') for (const line of receiptLines(unreported.receipt ?? NOTHING_DONE)) warn(line)
    unreported = undefined
    tally = newTally(tally)
  }

  return {
    attach(opened) {
      session = opened
      if (wantsMessages)
        framers = [
          messageFrames(opened, !!flags.includePartialMessages),
          childFrames(opened, !!flags.forwardSubagentText),
        ]
      early.splice(0).forEach(send)
    },
    print(event) {
      if (event.kind === 'waiting') return wait(event)
      for (const line of commentary(event, detail)) warn(line)
      countEvent(tally, event)
      for (const framesOf of framers) framesOf(event).forEach(send)
      const inner = event.kind === 'agent_event' ? event.event : event
      const ofHooks = wantsMessages ? hookFrames(inner, !!flags.includeHookEvents) : []
      if (session) ofHooks.forEach(send)
      else early.push(...ofHooks)
      if (event.kind !== 'turn_end' || !session) return
      hold(event)
      if (!hasOneAnswer) report()
    },
    conclude(isCutShort) {
      const late = session?.lateReceipt() ?? NOTHING_DONE
      if (isCutShort && (hasOneAnswer || !wasInterrupted))
        hold({ kind: 'turn_end', outcome: { reason: 'interrupted', during: 'tools' }, receipt: late })
      else if (unreported?.receipt) unreported.receipt = joinReceipts(unreported.receipt, late)
      report()
    },
    refuse(error) {
      if (format !== 'text') finish(refusalFrame(error))
    },
    hasFailed: () => hasFailed,
  }
}
