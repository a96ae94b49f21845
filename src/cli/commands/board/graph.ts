/** Checks a file's tasks as a whole, so that a fault is named by its line and not by an id that nobody has seen. */
import { isBlank, listOf } from '../../../core/text'
import { type Draft, LineError } from './draft'

export function byName(drafts: readonly Draft[]): Map<string, Draft> {
  const named = new Map<string, Draft>()
  for (const draft of drafts) {
    const { id, line, task } = draft
    if (isBlank(task)) throw new LineError(line, 'this task has no text.')
    if (/[\0\uFFFD]/.test(task + (draft.check ?? '')))
      throw new LineError(line, 'this task has characters that are not text. Save the file as UTF-8.')
    const first = id && named.get(id)
    if (first) throw new LineError(line, `the id "${id}" is already that of line ${first.line}.`)
    if (id) named.set(id, draft)
  }
  return named
}

/** Depth first, with a stack of its own, since a chain can be thousands long. */
export function refuseCycles(named: ReadonlyMap<string, Draft>): void {
  const seen = new Map<Draft, 'open' | 'cleared'>()
  for (const root of named.values()) {
    const path = [root]
    for (let top = path.at(-1); top; top = path.at(-1)) {
      seen.set(top, 'open')
      const next = top.after?.map((name) => named.get(name)).find((each) => each && seen.get(each) !== 'cleared')
      if (next && seen.has(next)) {
        const names = path.slice(path.indexOf(next)).map(({ id = '' }) => id)
        const cycle = names.length > 10 ? listOf(names, 10) : [...names, next.id].join(' after ')
        throw new LineError(next.line, `these tasks wait for one another in a cycle: ${cycle}.`)
      }
      if (next) path.push(next)
      else seen.set(path.pop() ?? top, 'cleared')
    }
  }
}
