/** Results that a child had logged when its run was killed or stopped, and that the journal lacks. */
import { existsSync } from 'node:fs'
import type { Finished } from '../../../agents/workflow/journal'
import type { Report } from '../../../core/agent'
import { callsOf, textOf } from '../../../core/content'
import type { AssistantMessage } from '../../../core/entry'
import { type ChildRecord, childPlace, storedChildren } from '../../../session/children'
import type { SessionPlace } from '../../../session/place'
import { readBranch } from '../../../session/read'

/** What the script gets. A schema's answer has no room for a word on the worktree. */
export function resultOf({ text, answer, worktree }: Pick<Report, 'text' | 'answer' | 'worktree'>): unknown {
  if (answer !== undefined) return answer
  if (!worktree) return text
  const { path, branch } = worktree
  return `${text}\n\n[Its work is in the worktree ${path}${branch ? `, on the branch ${branch}` : ''}.]`
}

async function lastWordOf(
  log: string,
  { answerSchema }: ChildRecord,
): Promise<Pick<Report, 'text' | 'answer'> | undefined> {
  const entries = existsSync(log) ? readBranch(log) : []
  const replies = entries.filter((entry) => entry.kind === 'assistant')
  const reply = replies.at(-1)
  if (!reply) return undefined
  const after = entries.slice(entries.indexOf(reply) + 1)
  const end = after.find((entry) => entry.kind === 'turn_end')
  if (end && end.outcome.reason !== 'completed' && end.outcome.reason !== 'interrupted') return undefined
  // A hook or a check had sent it back to work.
  if (after.slice(0, end && after.indexOf(end)).some(({ kind }) => kind === 'notice' || kind === 'user'))
    return undefined

  const calls = callsOf(reply.parts)
  if (answerSchema) {
    const { deliveredIn } = await import('../../../tools/structured-output')
    const results = after.filter((entry) => entry.kind === 'tool_result')
    const delivered = deliveredIn(answerSchema, calls, results)
    return delivered && { text: '', ...delivered }
  }
  if (calls.length > 0 || reply.stop !== 'end') return undefined
  const isCut = ({ stop, parts }: AssistantMessage) => stop === 'output_cap' && callsOf(parts).length === 0
  const pieces = replies.slice(replies.slice(0, -1).findLastIndex((each) => !isCut(each)) + 1)
  return { text: pieces.map(({ parts }) => textOf(parts, '\n\n')).join('') }
}

/** `records` are the run's own children. */
export async function salvage(session: SessionPlace, records: ChildRecord[], known: Finished[]): Promise<Finished[]> {
  const slots = new Set(known.map(({ slot }) => slot))
  const found: Finished[] = []
  for (const record of records) {
    const { id, slot, worktree } = record
    const word = slot && !slots.has(slot) && (await lastWordOf(childPlace(session, id).log, record))
    // Its last word may only be that it is waiting for one of its own.
    const mayHaveWaited = () =>
      storedChildren(session).some(({ parent, isBackground }) => parent === id && isBackground)
    if (word && !mayHaveWaited() && slots.add(slot))
      found.push({ slot, value: resultOf({ ...word, worktree }), worktree })
  }
  return found
}
