/** Settles the children that a dead process left running. */
import { existsSync } from 'node:fs'
import type { Conversation } from '../../core/conversation'
import { type Fact, notice } from '../../core/entry'
import { messageOf } from '../../core/errors'
import type { Checkpoints } from '../../session/checkpoints'
import { type ChildRecord, childPlace, saveChild, storedChildren } from '../../session/children'
import { openLog } from '../../session/log'
import type { SessionPlace } from '../../session/place'
import { crashFacts } from '../recover'
import { deedOf } from './relay'

async function settleLog(record: ChildRecord, place: SessionPlace, store: () => Promise<Checkpoints>): Promise<Fact[]> {
  if (!existsSync(place.log)) return []
  const log = openLog({ place, cwd: '', source: place })
  using _ = { [Symbol.dispose]: log.close }
  const facts = await crashFacts(log.conversation, store)
  const checkpoint = !record.worktree && record.guest?.checkpoint
  if (checkpoint) {
    const { files, gaps } = (await store()).since(checkpoint)
    facts.unshift({ kind: 'changes', files, gaps, uncertain: 'crash' })
  }
  for (const fact of facts) log.append(fact)
  // The session's store cannot see into a worktree, which keeps the work in any case.
  return record.worktree ? [] : facts.flatMap((fact) => deedOf(record, fact) ?? [])
}

function unreported({ id, name, description, worktree }: ChildRecord): Fact {
  const where = worktree ? ` Its work is in ${worktree.path}.` : ''
  return notice(
    'agent',
    `Agent ${id} (${description}) had finished when the last run was cut off, so do not repeat its task.${where} For its report, use SendMessage to ${name ?? id}.`,
  )
}

/** Returns what their open calls had changed, and what to tell the main agent. */
export async function recoverChildren(
  session: SessionPlace,
  { open }: Conversation,
  store: () => Promise<Checkpoints>,
  warn: (message: string) => void,
): Promise<{ changes: Fact[]; news: Fact[] }> {
  const [changes, news]: [Fact[], Fact[]] = [[], []]
  const records = storedChildren(session)
  // Results are logged in the order of their calls, so one that was ready may have been waiting for a slower one.
  for (const record of records)
    if (record.status === 'completed' && !record.parent && !record.workflow && !record.purpose)
      if (open.some(({ call }) => call.id === record.callId)) news.push(unreported(record))
  for (const record of records.filter(({ status }) => status === 'running')) {
    const { id, name, description, worktree, parent, purpose, workflow } = record
    try {
      changes.push(...(await settleLog(record, childPlace(session, id), store)))
    } catch (error) {
      warn(`Undo may miss the last call of the agent ${id} (${description}), which was cut off: ${messageOf(error)}`)
    }
    saveChild(session, {
      ...record,
      status: 'failed',
      ...(record.guest && { guest: { ...record.guest, checkpoint: undefined } }),
    })
    const onBoard = record.task ? ` Its task ${record.task.id} is still on the work board.` : ''
    const where = worktree ? ` Its work is in ${worktree.path}.` : onBoard
    if (!parent && !purpose && !workflow)
      news.push(
        notice(
          'agent',
          `Agent ${id} (${description}) was cut off with the last run.${where} To have it go on, use SendMessage to ${name ?? id}.`,
        ),
      )
  }
  return { changes, news }
}
