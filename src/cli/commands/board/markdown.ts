/** A Markdown list: each item is a task, and what is indented below it is more of its text, or a field. */
import { oneLine } from '../../../core/text'
import { type Draft, FIELDS, LineError, setField } from './draft'

const ITEM = /^(?:[-*+•]|\d+[.)])(?:\s+|$)(?:\[([ xX])\](?:\s+|$))?/
const FIELD = /^(?:[-*+•]\s+)?\**([a-z][a-z -]*?)\**\s*:\**(.*)$/i
/** Taken for text, these would leave a task unchecked or out of order, and say nothing. */
const MISTAKEN = /^(checks|verify|depends([ -]on)?|deps|needs|blocked[ -]by|prio)$/
const LAYOUT = /^(#{1,6}(\s|$)|([-*_=]\s*){3,}$|<!--.*-->$)/
const FENCE = /^(`{3,}(?!.*`)|~{3,})/

const indentOf = (line: string) => line.slice(0, line.search(/\S|$/)).replaceAll('\t', '    ').length
const withoutTicks = (value: string) => value.trim().replace(/^`([^`]*)`$|^`` ?(.*?) ?``$/, '$1$2')

/** False if the line is text. */
function takeField(draft: Draft, text: string, line: number): boolean {
  const [, written = '', value = ''] = FIELD.exec(text) ?? []
  const key = written.toLowerCase()
  if (MISTAKEN.test(key)) throw new LineError(line, `"${written}" is not a field. They are ${FIELDS.join(', ')}.`)
  const field = FIELDS.find((each) => each === key)
  if (field) setField(draft, field, field === 'after' ? value.replaceAll('`', '') : withoutTicks(value), line)
  return !!field
}

export function draftsInMarkdown(lines: readonly string[]): Draft[] {
  const drafts: Draft[] = []
  let margin = 0
  let fence: { mark: string; line: number } | undefined
  for (const [index, raw] of lines.entries()) {
    const [line, text, draft] = [index + 1, raw.trim(), drafts.at(-1)]
    if (draft && (fence || !text || indentOf(raw) > margin + 1)) {
      const mark = FENCE.exec(text)?.[0]
      if (!fence && !mark && takeField(draft, text, line)) continue
      if (mark) fence = !fence ? { mark, line } : text === mark && mark.startsWith(fence.mark) ? undefined : fence
      draft.task += `\n${raw.replace(new RegExp(`^(\\t|\\s{0,${margin + 2}})`), '')}`
      continue
    }
    if (!text || LAYOUT.test(text) || /^={3,}\s*$/.test(lines[line] ?? '')) continue
    const item = ITEM.exec(text)
    if (!item)
      throw new LineError(
        line,
        `"${oneLine(text, 40)}" is not in a list item. Start it with "- ", or indent it below one.`,
      )
    const task = text.slice(item[0].length)
    if (draft && FIELDS.some((field) => task.startsWith(`${field}:`)))
      throw new LineError(line, `"${oneLine(task, 40)}" looks like a field. Indent it by two spaces below its task.`)
    margin = indentOf(raw)
    drafts.push({ line, task, isDone: /x/i.test(item[1] ?? '') })
  }
  if (fence) throw new LineError(fence.line, 'this code block is never closed.')
  return drafts
}
