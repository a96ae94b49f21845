/** What must be logged before a stored session can go on. */
import { existsSync } from 'node:fs'
import type { Checkpoints } from '../session/checkpoints'
import { childrenFolder } from '../session/children'
import type { Host } from './extensions/ports'
import { crashFacts } from './recover'

/** Nothing is emitted: it belongs to the run that died. */
export async function settleCrash(
  { log, place, warn }: Pick<Host, 'log' | 'place' | 'warn'>,
  store: () => Promise<Checkpoints>,
  isCopy = false,
): Promise<void> {
  const hasChildren = existsSync(childrenFolder(place))
  const { changes = [], news = [] } = hasChildren
    ? await (await import('./agents/recover')).recoverChildren(place, log.conversation, store, warn)
    : {}
  for (const fact of [...changes, ...(await crashFacts(log.conversation, store, isCopy)), ...news]) log.append(fact)
}
