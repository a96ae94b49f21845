/** The live rows above the prompt: what streams, what runs, what is left to do and what is queued. */
import { count, oneLine } from '../../core/text'
import type { Todo } from '../../core/tool'
import type { Session } from '../../runtime'
import type { Display } from '../display'
import { cut, rowsOf, wrapItems } from '../text/layout'
import { BLANK, type Line, span } from '../text/line'
import { callHeading, commandLines, type Viewing } from './calls'
import type { Feed } from './feed'
import { GUTTER } from './output'
import { todoLines } from './todos'

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏'
export const SPINNER_MS = 100
const MOST = { command: 3, output: 4, todos: 6, queued: 4 }

export interface Work {
  label: string
  startedAt: number
  /** The slash command or `!` command that it is. */
  command?: string | undefined
}

export interface Scene {
  session: Session
  feed: Feed
  viewing: Viewing
  keyFor: Display['keyFor']
  /** Undefined when there is none, and while a dialog holds it up. */
  work: Work | undefined
  /** The rows of children and workflows. */
  crew: readonly Line[]
  todos: readonly Todo[]
  queued: readonly string[]
}

export function elapsed(since: number): string {
  const seconds = Math.max(Math.floor((Date.now() - since) / 1000), 0)
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`
}

function runningRows({ session, feed, viewing, work }: Scene, width: number): Line[] {
  const tails = new Map(session.foreground().map(({ callId, tail }) => [callId, tail]))
  function block(id: string, heading: Line[], since: number): Line[] {
    const rows = heading
      .values()
      .flatMap((line) => rowsOf(line, width))
      .take(MOST.command + 1)
      .toArray()
    if (rows.length > MOST.command) rows[MOST.command] = [span('…', 'dim')]
    const lead = feed.endsWith(id) ? [] : [BLANK, ...rows]
    const output = tails.get(id)?.split('\n').filter(Boolean).slice(-MOST.output)
    if (!output) return lead
    const lines = [
      ...output.map((line) => [...GUTTER, span(line, 'dim')]),
      [span(`  running for ${elapsed(since)}`, 'dim')],
    ]
    return [...lead, ...lines.map((line) => cut(line, width))]
  }
  if (work?.command?.startsWith('!'))
    return block('user', commandLines(work.command.slice(1), '!', 'warning'), work.startedAt)
  return feed
    .running()
    .flatMap(([id, call]) => block(id, callHeading(call, 'accent', width, viewing), call.startedAt ?? 0))
}

function spinnerRows({ session, feed, keyFor }: Scene, work: Work, width: number): Line[] {
  const frame = SPINNER[Math.floor(Date.now() / SPINNER_MS) % SPINNER.length]
  const hints = [
    elapsed(work.startedAt),
    `${keyFor('chat:cancel')} to interrupt`,
    ...(session.foreground().length > 0 ? [`${keyFor('task:background')} to background`] : []),
  ]
  const label = [span(`${frame} ${feed.streaming()?.doing() ?? work.label}`, 'accent')]
  return [BLANK, ...wrapItems([label, ...hints.map((hint) => [span(hint, 'dim')])], width)]
}

function todoRows({ todos, work }: Scene, width: number): Line[] {
  const next = todos.findIndex(({ status }) => status !== 'completed')
  if (next < 0) return []
  const first = Math.max(Math.min(next - 1, todos.length - MOST.todos), 0)
  const shown = todos.slice(first, first + MOST.todos)
  const more = todos.length > shown.length ? [[span(`    and ${todos.length - shown.length} more`, 'dim')]] : []
  return [...(work ? [] : [BLANK]), ...todoLines(shown, width), ...more]
}

function queuedRows({ queued, keyFor }: Scene, width: number): Line[] {
  if (queued.length === 0) return []
  const title = `Queued: ${count(queued.length, 'message')} · ${keyFor('history:previous')} to edit`
  const rows = queued.slice(-MOST.queued).map((text) => [span('↳ ', 'accent'), span(oneLine(text, 500))])
  return [BLANK, ...[[span(title, 'dim')], ...rows].map((row) => cut(row, width))]
}

/** What does not fit goes from the top, where it will be printed in any case. */
export function activityRows(scene: Scene, width: number, height: number): Line[] {
  const { feed, work, crew } = scene
  const rows = [
    ...(feed.streaming()?.live(width) ?? []).slice(-height).flatMap((line) => [...rowsOf(line, width)]),
    // Over a question, a running call would pass for the one that is asked about.
    ...(work ? runningRows(scene, width) : []),
    ...(crew.length > 0 ? [BLANK, ...crew] : []),
    ...(work ? spinnerRows(scene, work, width) : []),
    ...todoRows(scene, width),
    ...queuedRows(scene, width),
  ]
  return height > 0 ? rows.slice(-height) : []
}
