import { isObject } from '../../../core/content'
import { messageOf } from '../../../core/errors'
import { isBlank, oneLine } from '../../../core/text'
import { type Draft, FIELDS, LineError, setField } from './draft'

const isScalar = (value: unknown) => typeof value === 'string' || typeof value === 'number'

function parse(text: string, line: number): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    throw new LineError(line, `it is not JSON (${messageOf(error)}). Write each task as one object on one line.`)
  }
}

function draftOf(text: string, line: number): Draft {
  const object = parse(text, line)
  if (!isObject(object)) throw new LineError(line, 'it must be one object, such as {"task": "Fix the build"}.')
  // `prompt` is what `list --json` calls it.
  const { [('task' in object ? 'task' : 'prompt') as string]: task, ...rest } = object
  if (typeof task !== 'string') throw new LineError(line, 'it needs "task", a string that says what is to be done.')
  const draft: Draft = { line, task }
  for (const [key, value] of Object.entries(rest)) {
    const field = FIELDS.find((each) => each === key)
    if (!field) throw new LineError(line, `"${oneLine(key, 40)}" is not a field. They are task, ${FIELDS.join(', ')}.`)
    if (value === null) continue
    const values = field === 'after' ? [value].flat() : [value]
    if (!values.every(isScalar)) throw new LineError(line, `${field} cannot be ${oneLine(JSON.stringify(value), 40)}.`)
    setField(draft, field, values.join(' '), line)
  }
  return draft
}

export const draftsInJsonLines = (lines: readonly string[]): Draft[] =>
  lines.flatMap((text, index) => (isBlank(text) ? [] : draftOf(text, index + 1)))
