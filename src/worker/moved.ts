/** Carries a session to a worktree with another path. The log stays as it is, since each request must extend the last. */

import type { Asked } from '../core/board'
import { isObject } from '../core/content'
import type { Opened, Stay } from '../runtime'

/** What is to stand in a file, whatever paths it mentions. */
const CONTENT = ['content', 'old_string', 'new_string', 'new_source']

type Move = <Value>(value: Value) => Value

/** `name` is the last part of the worktree's path on every machine, and `from` holds paths in its earlier places. */
function mover(from: readonly string[], to: string, name: string): Move {
  const roots = from.flatMap((path) => new RegExp(`^.*?/${name}(?=/|$)`, 's').exec(path)?.[0] ?? [])
  const pattern = new RegExp(`(${[...new Set([to, ...roots])].map(RegExp.escape).join('|')})(?![\\w-])`, 'g')
  function move(value: unknown): unknown {
    if (typeof value === 'string') return value.replace(pattern, () => to)
    if (Array.isArray(value)) return value.map(move)
    if (!isObject(value)) return value
    return Object.fromEntries(
      Object.entries(value).map(([key, each]) => [key, CONTENT.includes(key) ? each : move(each)]),
    )
  }
  return move as Move
}

/** Moves the calls that are open, the shell's folder and the files that have been read. Returns the question, moved too. */
export function relocate(asked: Asked, { conversation, history }: Opened['log'], { name, worktree }: Stay): Asked {
  // One reply's calls can be asked about on several machines, so they may be older than the question's folder.
  const told = [...history()].flatMap((entry) =>
    entry.kind === 'notice' && entry.topic === 'environment' ? (/: (\/.*)/.exec(entry.text)?.[1] ?? []) : [],
  )
  const move = mover(
    [asked.question.cwd, conversation.cwd ?? '', ...conversation.seen.keys(), ...told],
    worktree.path,
    name,
  )
  for (const open of conversation.open) open.call = { ...open.call, input: move(open.call.input) }
  conversation.cwd = move(conversation.cwd)
  for (const [path, digest] of [...conversation.seen]) conversation.seen.set(move(path), digest)
  return { ...asked, question: move(asked.question) }
}
