/** How everything looks that is neither a reply nor a call. */
import { compactionLine } from '../../core/compaction'
import { markedText } from '../../core/content'
import type { Outcome, TurnEnd } from '../../core/entry'
import type { Event } from '../../core/event'
import { type Receipt, receiptLines } from '../../core/receipt'
import { count, formatDuration } from '../../core/text'
import { noticeBody } from '../../core/waking'
import { remark } from '../remark'
import { hanging, wrap, wrapText } from '../text/layout'
import { BLANK, type Drawing, type Line, linesOf, type Span, span } from '../text/line'
import { changeLines, commandLines, type Viewing } from './calls'
import { contextMap } from './context-map'
import { figures } from './figures'
import { type Folding, outputLines } from './output'

const PROMPT_LINES = 12
/** The topics of reports and mail, which a transcript would make no sense without. */
const BETWEEN_AGENTS = ['agent', 'mail', 'workflow', 'monitor']

export const userWords =
  (text: string, { isFull, unfoldKey }: Folding): Drawing =>
  (width) => {
    const lines = linesOf(text.trim(), 'bold')
    const shown = isFull || lines.length <= PROMPT_LINES + 1 ? lines : lines.slice(0, PROMPT_LINES)
    const hidden = lines.length - shown.length
    if (hidden > 0) shown.push([span(`… ${count(hidden, 'line')} (${unfoldKey})`, 'dim')])
    const bar = [span('▌ ', 'accent')]
    return [BLANK, ...hanging(width, (room) => shown.flatMap((line) => wrap(line, room)), bar, bar)]
  }

/** A line wraps within its last column, so that lists and tables still read. */
function columned(line: string, width: number): Line[] {
  const indent = /^.* {2}/.exec(line.slice(0, width >> 1))?.[0] ?? ''
  return wrap([span(line.slice(indent.length))], width, [span(indent)])
}

export const answer =
  (text: string): Drawing =>
  (width) =>
    text
      .split('\n\n')
      .flatMap((part) => [
        BLANK,
        ...(figures(part, width) ?? part.split('\n').flatMap((line) => columned(line, width))),
      ])

function markOf(line: string): Span {
  if (line.startsWith('Check passed') && !line.includes('before later edits')) return span('✓ ', 'success')
  return line.startsWith('Check failed') ? span('✗ ', 'error') : span('! ', 'warning')
}

const receiptBlock = (receipt: Receipt, width: number): Line[] =>
  receiptLines(receipt).flatMap((line, at) =>
    at === 0
      ? [BLANK, ...wrapText(line, width, [], [span('± ', 'accent')])]
      : wrapText(line, width, [], [markOf(line)]),
  )

function endingOf(outcome: Outcome): Drawing | undefined {
  if (outcome.reason === 'interrupted') return remark('Interrupted.', 'warning')
  if (outcome.reason === 'hook_stopped' || outcome.reason === 'deferred') return remark(outcome.message, 'warning')
  if (outcome.reason !== 'completed') return remark(outcome.message, 'error')
  const { output, map } = outcome
  if (!output) return undefined
  return (width) => [...answer(output)(width), ...(map ? contextMap(map)(width) : [])]
}

const turnEnd =
  ({ outcome, receipt }: TurnEnd): Drawing =>
  (width) => [...(endingOf(outcome)?.(width) ?? []), ...(receipt ? receiptBlock(receipt, width) : [])]

export function noteOn(event: Event, viewing: Viewing, isLive: boolean): Drawing | undefined {
  switch (event.kind) {
    case 'user':
      return userWords(markedText(event.content), viewing)
    case 'turn_start':
      return event.command?.startsWith('/') ? userWords(event.command, viewing) : undefined
    case 'turn_end':
      return turnEnd(event)
    case 'notice': {
      if (viewing.isFull && BETWEEN_AGENTS.includes(event.topic))
        return (width) => [BLANK, ...outputLines(noticeBody(event), false, width, viewing)]
      if (!event.shell) return undefined
      const { command, output, exitCode, job } = event.shell
      const onlyMoves = exitCode === 0 && /^cd(\s[^;&|\n]*)?$/.test(command)
      const note = job
        ? `running as background job ${job}`
        : onlyMoves && 'A cd does not carry over. Use !cd x && command, or /add-dir for the agent.'
      return (width) => [
        BLANK,
        ...commandLines(command, '!', 'warning'),
        // The user asked to see it.
        ...outputLines(output, !!exitCode, width, { ...viewing, isFull: true }),
        ...(exitCode ? wrapText(`✗ exit code ${exitCode}`, width, ['error'], [span('  ')]) : []),
        ...(note ? wrapText(note, width, ['dim'], [span('  ')]) : []),
      ]
    }
    case 'warning':
      return remark(viewing.shorten(event.message), 'warning')
    case 'retry':
      return remark(
        `${event.failure.message} Retry ${event.attempt} of ${event.maxRetries} in ${formatDuration(event.delayMs)}.`,
        'warning',
      )
    case 'compact':
      // A command reports its own.
      if (isLive && event.trigger === 'manual') return undefined
      return remark([compactionLine(event), ...(viewing.isFull && event.summary ? [event.summary] : [])].join('\n'))
    case 'verify':
      return remark(
        event.checks
          .slice(-1)
          .map((run) => `Verify ${run.command}: exit code ${run.exitCode ?? 'unknown'}`)
          .join(),
      )
    case 'job_end':
      return remark(event.summary, event.status === 'failed' ? 'warning' : 'dim')
    case 'changes':
      return event.callId ? undefined : (width) => [BLANK, ...changeLines([event], width, viewing)]
    case 'rewind':
      return remark('The conversation was rewound to here.')
    default:
      return undefined
  }
}
