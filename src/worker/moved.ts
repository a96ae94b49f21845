/** Carries a session to a worktree with another path. The log stays as it is, since each request must extend the last. */
import { isObject } from '../core/content'
import type { Conversation } from '../core/conversation'

/** What is to stand in a file, whatever paths it mentions. */
const CONTENT = ['content', 'old_string', 'new_string', 'new_source']

export type Move = <Value>(value: Value) => Value

/** `name` is the last part of the worktree's path on every machine, and `from` holds paths in its earlier places. */
export function mover(from: readonly string[], to: string, name: string): Move {
  const roots = from.flatMap((path) => new RegExp(`^.*?/${name}(?=/|$)`, 's').exec(path)?.[0] ?? [])
  const pattern = new RegExp(`(${[to, ...roots].map(RegExp.escape).join('|')})(?![\\w-])`, 'g')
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

/** The calls that are open, the shell's folder and the files that have been read. */
export function moveConversation(conversation: Conversation, move: Move): void {
  for (const open of conversation.open) open.call = { ...open.call, input: move(open.call.input) }
  conversation.cwd = move(conversation.cwd)
  for (const [path, digest] of [...conversation.seen]) conversation.seen.set(move(path), digest)
}
