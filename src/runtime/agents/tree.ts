/** Makes what the agents of one session share. */
import { createSeats } from '../../core/seats'
import { type ChildRecord, storedChildren } from '../../session/children'
import type { Host } from '../extensions/ports'
import { maxConcurrent } from './limits'
import type { Tree } from './ports'

export function newTree(host: Host, shared: Pick<Tree, 'commands' | 'extensions' | 'emit' | 'closed'>): Tree {
  let records: Map<string | undefined, ChildRecord[]> | undefined
  return {
    ...shared,
    ledger: new Map(),
    seats: createSeats(() => maxConcurrent(host)),
    floor: createSeats(() => 1),
    running: new Map(),
    recordsOf(id) {
      records ??= Map.groupBy(storedChildren(host.place), ({ parent }) => parent)
      const own = records.get(id) ?? []
      records.set(id, own)
      return own
    },
    childrenOf: async (agent) => (await import('./children')).childrenOf(agent),
  }
}
