/** How a tool call looks: what was asked for, and what came of it. */
import { AGENT_TOOL } from '../../core/agent'
import type { Changes } from '../../core/change'
import { callLabel, filesOf, markedText, type ToolCall } from '../../core/content'
import type { ToolResult } from '../../core/entry'
import { hasFailed } from '../../core/receipt'
import { count, formatDuration, listOf, oneLine } from '../../core/text'
import type { Todo } from '../../core/tool'
import { diffsIn, diffTitle, type Hunk, type View } from '../../core/view'
import { diffLines, diffStat } from '../text/diff'
import { highlight } from '../text/highlight'
import { hanging, wrap, wrapText } from '../text/layout'
import { type Line, span } from '../text/line'
import type { Style } from '../text/theme'
import { type Folding, outputLines } from './output'
import { todoLines } from './todos'

const DIFF_LINES = 40
const NOTABLE_MS = 2000
const SUBJECT_LENGTH = 200

const DELEGATING = [AGENT_TOOL, 'Workflow']

const TITLES = new Map(
  Object.entries({ TodoWrite: 'Tasks', EnterPlanMode: 'Planning', ExitPlanMode: 'Plan', AskUserQuestion: 'Question' }),
)

export interface Call extends Pick<ToolCall, 'name' | 'input'> {
  startedAt?: number
  isDenied?: boolean
  /** It waits for a child or a workflow, whose own line stands for it. */
  isDelegated?: boolean
  changes: Changes[]
}

export interface Viewing extends Folding {
  /** Makes the paths in a text as short as they can be. */
  shorten(text: string): string
}

export const commandOf = ({ name, input }: Pick<Call, 'name' | 'input'>): string | undefined =>
  (name === 'Bash' || name === 'Monitor') && typeof input.command === 'string' ? input.command : undefined

/** Never folded, since any part may be the destructive one, and left for the terminal to wrap, so that it can be copied. */
export function commandLines(command: string, mark: string, tone: Style): Line[] {
  const [first = [], ...rest] = highlight(command.trimEnd(), 'bash')
  return [[span(`${mark} `, tone, 'bold'), ...first], ...rest]
}

export const fieldsOf = (input: Call['input']): string[] =>
  Object.entries(input).map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)

/** A server names its fields as it likes, so none can be taken for the one that matters. */
export const serverSubject = ({ name, input }: Pick<Call, 'name' | 'input'>): string | undefined =>
  name.startsWith('mcp__') ? oneLine(fieldsOf(input).join(', '), SUBJECT_LENGTH) : undefined

export function callHeading(call: Call, tone: Style, width: number, { shorten }: Viewing, remark = ''): Line[] {
  const command = commandOf(call)
  if (command !== undefined) return commandLines(command, '$', tone)
  const paths = listOf(filesOf(call).map(shorten), 5)
  const subject =
    serverSubject(call) ?? (paths || callLabel({ ...call, type: 'call', id: '', name: '' }, SUBJECT_LENGTH).trim())
  const line = [
    span(TITLES.get(call.name) ?? call.name, 'bold'),
    span(subject && ` ${subject}`),
    span(remark && `  ${remark}`, 'dim'),
  ]
  return wrap(line, width, [span(tone === 'error' ? '✗ ' : '● ', tone)])
}

const indentedDiff = (hunks: readonly Hunk[], width: number, limit?: number): Line[] =>
  hanging(width, (room) => diffLines(hunks, room, limit), [span('  ')])

/** A patch's files are named, since there may be several. */
export const viewLines = (view: View, width: number, { shorten }: Viewing, limit?: number): Line[] =>
  diffsIn(view).flatMap((diff) => [
    ...(view.type === 'patch' ? wrapText(shorten(diffTitle(diff)), width, ['bold'], [span('  ')]) : []),
    ...indentedDiff(diff.hunks, width, limit),
  ])

const textOfResult = ({ content }: ToolResult): string => markedText(content).replace(/<\/?tool_use_error>/g, '')

/** The few words that stand for a result which is not worth showing. */
export function gistOf(call: Call, result: ToolResult): string {
  const { view, state, isError } = result
  if (isError || call.name === 'ExitPlanMode' || call.name === 'AskUserQuestion') return ''
  if (DELEGATING.includes(call.name) && /^[^\n]* running in the background[^\n]*$/.test(textOfResult(result))) {
    const who = call.input.name ?? call.input.subagent_type
    return typeof who === 'string' ? `${oneLine(who, 64)}, in the background` : 'in the background'
  }
  if (call.name === 'Skill') return 'loaded'
  const { added, removed } = diffStat(diffsIn(view).flatMap(({ hunks }) => hunks))
  if (diffsIn(view).length > 0) return `+${added} -${removed}`
  if (state?.todos)
    return `${state.todos.filter(({ status }) => status === 'completed').length} of ${state.todos.length} done`
  const [text, page] = [textOfResult(result), state?.page]
  if (page)
    return page.first === 1 && page.last >= page.total
      ? count(page.total, 'line')
      : `${page.first}-${page.last} of ${page.total}`
  return text.includes('\n') || text.length > 60 ? count(text.split('\n').length, 'line') : text
}

export function changeLines(all: readonly Changes[], width: number, { isFull }: Folding): Line[] {
  return all.flatMap(({ files, gaps = [], uncertain }) => {
    const named = files.filter(({ before, after }) => (after ?? before)?.type !== 'folder')
    const byVerb = Map.groupBy(named, ({ before, after }) => (!before ? 'created' : after ? 'changed' : 'deleted'))
    const doubt = uncertain ? ' (perhaps not by the agent)' : ''
    const notes = [
      ...[...byVerb].map(
        ([verb, group]) =>
          `${verb} ${listOf(
            group.map(({ path }) => path),
            isFull ? Infinity : 5,
          )}${doubt}`,
      ),
      ...gaps.map(({ path, reason }) => `undo does not cover ${path}: ${reason}`),
    ]
    return notes.flatMap((note) => wrapText(note, width, ['dim'], [span('  ')]))
  })
}

export interface Outcome {
  result: ToolResult
  ms: number
  /** Its diff was shown when it was asked about. */
  wasShown: boolean
  earlierTodos: readonly Todo[]
}

/** What goes under a call's heading. */
export function outcomeLines(
  call: Call,
  { result, ms, wasShown, earlierTodos }: Outcome,
  width: number,
  viewing: Viewing,
): Line[] {
  const { view, state, isError } = result
  const text = textOfResult(result)
  const note = (words: string, tone: Style) => wrapText(words, width, [tone], [span('  ')])
  if (view?.type === 'shell') {
    // Unless it exited with 0, the result's first line says how it ended.
    const [ending = ''] = view.exitCode === 0 ? [] : text.split('\n', 1)
    const how = ending
      .replace(/^The command (?:is |was )?| \(process group.*|,? (?:so its|and was).*|\. It will wake you.*/g, '')
      .replace('Exit', 'exit')
    const facts = [how, ms >= NOTABLE_MS && formatDuration(ms)].filter(Boolean).join(' · ')
    return [
      ...outputLines(text.slice(ending.length), isError || !!view.checked?.checks.some(hasFailed), width, viewing),
      ...(facts ? note(`${isError ? '✗ ' : ''}${facts}`, isError ? 'error' : 'dim') : []),
      ...changeLines(call.changes, width, viewing),
    ]
  }
  if (call.isDenied) return note(viewing.shorten(text), 'warning')
  if (isError) return outputLines(text, true, width, viewing)
  if (view) return wasShown ? [] : viewLines(view, width, viewing, viewing.isFull ? Infinity : DIFF_LINES)
  const isNews = (todo: Todo) =>
    !earlierTodos.some(({ content, status }) => content === todo.content && status === todo.status)
  if (state?.todos)
    return todoLines(
      state.todos.filter((todo) => viewing.isFull || isNews(todo)),
      width,
    )
  if (call.name === 'AskUserQuestion') return note(text.replace(/^.*\n\n/, ''), 'dim')
  return viewing.isFull && gistOf(call, result) !== text ? outputLines(text, false, width, viewing) : []
}
