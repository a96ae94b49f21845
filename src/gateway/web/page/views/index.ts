import type { FunctionComponent } from 'preact'
import { Board, useWaitingTasks } from './board'
import { Health, useFailingParts } from './health'
import { Pairings, usePairingRequests } from './pairings'
import { Schedules } from './schedules'
import { Sessions } from './sessions'
import { Spending } from './spending'

export interface Tab {
  /** Its address is `#/PATH`, or `#/PATH/ITEM`. */
  path: string
  label: string
  View: FunctionComponent<{ item: string | undefined }>
  /** How many things there need the owner. */
  useCount?: () => number
}

export const TABS: [Tab, ...Tab[]] = [
  { path: 'sessions', label: 'Sessions', View: Sessions },
  { path: 'board', label: 'Board', View: Board, useCount: useWaitingTasks },
  { path: 'schedules', label: 'Schedules', View: Schedules },
  { path: 'pairing', label: 'Pairing', View: Pairings, useCount: usePairingRequests },
  { path: 'spending', label: 'Spending', View: Spending },
  { path: 'health', label: 'Health', View: Health, useCount: useFailingParts },
]
