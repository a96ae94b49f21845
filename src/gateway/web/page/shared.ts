import { createContext } from 'preact'
import type { Approval } from '../../http/shapes'
import type { Live } from './chat/live'

/** What outlasts a view. */
export const Shared = createContext<{ approvals: Approval[]; lives: Map<string, Live> }>({
  approvals: [],
  lives: new Map(),
})
