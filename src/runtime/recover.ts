/** Settles a turn that a dead process left open. */
import type { Changes } from '../core/change'
import { abandon, type Conversation } from '../core/conversation'
import { type Fact, notice } from '../core/entry'
import type { Checkpoints } from '../session/checkpoints'

const CUT_OFF = 'The last run was cut off here. No command or background job of it is still running.'
const COPIED =
  'This session is a copy, made in the middle of a turn. The original and its commands may still be running.'

export async function crashFacts(
  conversation: Conversation,
  store: () => Promise<Checkpoints>,
  isCopy = false,
): Promise<Fact[]> {
  if (!conversation.isMidTurn) return []
  const changes: Changes[] = []
  for (const { call, checkpoint } of conversation.open) {
    if (!checkpoint || isCopy) continue
    const { files, gaps } = (await store()).since(checkpoint)
    changes.push({ kind: 'changes', callId: call.id, files, gaps, uncertain: 'crash' })
  }
  const during = conversation.open.length > 0 ? 'tools' : 'sampling'
  return [
    ...changes,
    ...conversation.open.map(abandon),
    { kind: 'turn_end', outcome: { reason: 'interrupted', during } },
    notice('crash', isCopy ? COPIED : CUT_OFF),
  ]
}
