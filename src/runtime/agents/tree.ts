import { createSeats } from '../../core/seats'
import type { Site } from '../extensions/ports'
import { maxConcurrent } from './limits'
import type { Tree } from './ports'

export const newTree = (site: Site, shared: Pick<Tree, 'commands' | 'extensions' | 'emit'>): Tree => ({
  ...shared,
  ledger: new Map(),
  seats: createSeats(() => maxConcurrent(site)),
  floor: createSeats(() => 1),
  running: new Map(),
  childrenOf: async (agent) => (await import('./children')).childrenOf(agent),
})
