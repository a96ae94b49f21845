/** Settles the children that a dead process left running. */
import { existsSync } from 'node:fs'
import { type Fact, notice } from '../../core/entry'
import type { Checkpoints } from '../../session/checkpoints'
import { childPlace, saveChild, storedChildren } from '../../session/children'
import { openLog } from '../../session/log'
import type { SessionPlace } from '../../session/place'
import { crashFacts } from '../recover'
import { deedOf } from './relay'

/** Returns what their open calls had changed, and what to tell the main agent. */
export async function recoverChildren(
  session: SessionPlace,
  store: () => Promise<Checkpoints>,
): Promise<{ changes: Fact[]; news: Fact[] }> {
  const [changes, news]: [Fact[], Fact[]] = [[], []]
  for (const record of storedChildren(session).filter(({ status }) => status === 'running')) {
    const { id, name, description, worktree, parent, purpose, workflow } = record
    const place = childPlace(session, id)
    if (existsSync(place.log)) {
      const log = openLog({ place, cwd: '', source: place })
      using _ = { [Symbol.dispose]: log.close }
      for (const fact of await crashFacts(log.conversation, store)) {
        log.append(fact)
        // The session's store cannot see into a worktree, which keeps the work in any case.
        const deed = !worktree && deedOf(record, fact)
        if (deed) changes.push(deed)
      }
    }
    saveChild(session, { ...record, status: 'failed' })
    const where = worktree ? ` Its work is in ${worktree.path}.` : ''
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
