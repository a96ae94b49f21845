/** Reads a log that Latigo recorded, and writes others after its pattern. */
import { readFileSync, statSync } from 'node:fs'
import type { JsonObject } from '../../src/core/content'
import type { Entry, Fact } from '../../src/core/entry'

export interface Recording {
  path: string
  header: JsonObject
  entries: Entry[]
}

export function latestLog(home: string): Recording {
  const [path] = [...new Bun.Glob('*/*.jsonl').scanSync({ cwd: `${home}/.latigo/projects`, absolute: true })]
    .filter((name) => /\/[0-9a-f-]{36}\.jsonl$/.test(name))
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs)
  if (!path) throw new Error('It wrote no session log.')
  const [header, ...entries] = readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
  return { path, header, entries }
}

/** The recorded turn as it would be logged later in its session: with new call ids, and no epoch or notices. */
export function anotherTurn({ entries }: Recording): Fact[] {
  const suffix = crypto.randomUUID().slice(0, 8)
  return entries
    .filter((entry) => entry.kind !== 'epoch' && entry.kind !== 'notice')
    .map((entry) => {
      if (entry.kind === 'tool_start' || entry.kind === 'tool_result')
        return { ...entry, callId: entry.callId + suffix }
      if (entry.kind !== 'assistant') return entry
      return {
        ...entry,
        parts: entry.parts.map((part) => (part.type === 'call' ? { ...part, id: part.id + suffix } : part)),
      }
    })
}

/** Returns a function that turns facts into lines of a log, each the child of the one before. */
export function chainFrom(head: string | null): (facts: Fact[]) => string {
  return (facts) => {
    const time = new Date().toISOString()
    const lines = facts.map((fact) => {
      const stamp = { id: crypto.randomUUID(), parent: head, time }
      head = stamp.id
      // The stamp leads, as in a real log, and replaces any that the fact has.
      return `${JSON.stringify(Object.assign({}, stamp, fact, stamp))}\n`
    })
    return lines.join('')
  }
}
