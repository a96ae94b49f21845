/** A task as someone wrote it, and the fields that both kinds of file share. */
import { InvalidArgumentError } from 'commander'
import { messageOf, UserError } from '../../../core/errors'
import { oneLine } from '../../../core/text'
import { command, positive } from '../../values'

export interface Draft {
  line: number
  task: string
  /** What others in the file call it. */
  id?: string
  check?: string
  after?: string[]
  priority?: number
  budget?: number
  /** Ticked off in a Markdown list. It is not added, and nothing waits for it. */
  isDone?: boolean
}

export const FIELDS = ['id', 'check', 'after', 'priority', 'budget'] as const
export type Field = (typeof FIELDS)[number]

/** The file's name is put in front of it later. */
export class LineError extends UserError {
  constructor(line: number, problem: string) {
    super(`line ${line}: ${problem}`)
  }
}

export function priority(value: string): number {
  if (/^[-+]?\d{1,6}$/.test(value)) return Number(value)
  throw new InvalidArgumentError('It must be a whole number, of at most six digits.')
}

export const namesIn = (value: string): string[] =>
  value
    .normalize()
    .split(/[\s,;]+/)
    .filter(Boolean)

function name(value: string): string {
  if (namesIn(value).length === 1 && !/[,;]/.test(value)) return value.normalize()
  throw new InvalidArgumentError('It must be one word.')
}

function budget(value: string): number {
  if (/^\$?(\d+\.?\d*|\.\d+)$/.test(value)) return positive(value.replace('$', ''))
  throw new InvalidArgumentError('It must be dollars, written as 2 or 0.50.')
}

const PARSERS = { id: name, check: command, after: namesIn, priority, budget }

export function setField(draft: Draft, field: Field, value: string, line: number): void {
  if (field in draft) throw new LineError(line, `this task has "${field}" twice.`)
  try {
    Object.assign(draft, { [field]: PARSERS[field](value.trim()) })
  } catch (error) {
    throw new LineError(line, `${field} cannot be "${oneLine(value, 40)}". ${messageOf(error)}`)
  }
}
