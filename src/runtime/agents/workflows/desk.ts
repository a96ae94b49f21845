/** What the workflows of one session share. */
import { join } from 'node:path'
import type { Outcome } from '../../../agents/workflow/outcome'
import { createSeats, type Seats } from '../../../core/seats'
import type { SessionPlace } from '../../../session/place'
import type { Host } from '../../extensions/ports'
import { maxConcurrent } from '../limits'
import { type Saved, savedWorkflows } from './saved'

/** A run, from its start or its resumption. */
export interface Attempt {
  /** It is kept up to date. */
  outcome: Outcome
  isRunning(): boolean
  stop(): void
  /** Resolves once its children have ended. It never rejects. */
  done: Promise<Outcome>
}

export interface Desk {
  host: Host
  /** Holds the journals. */
  folder: string
  saved(): Saved[]
  /** A child is opened only with one of these, since a thousand that wait would each hold a log. */
  seats: Seats
  /** The latest of each run that this process has started. */
  attempts: Map<string, Attempt>
  cpuSeconds(): number
}

export const journalsOf = ({ folder }: SessionPlace): string => join(folder, 'workflows')

export const openDesk = (host: Host): Desk => ({
  host,
  folder: journalsOf(host.place),
  saved: savedWorkflows(host),
  seats: createSeats(() => maxConcurrent(host)),
  attempts: new Map(),
  cpuSeconds: () => host.store.current.get('workflows.cpuSeconds') ?? 10,
})
