/** What passes between Latigo and the process that runs a script. Only JSON crosses. */

export const MAX_AGENTS = 1000
export const MEMORY_MIB = 64
export const LOG_LINES_KEPT = 20

/** All that a script's course depends on, besides its agents' results. */
export interface Program {
  script: string
  args?: unknown
  seed: number
  /** What its clock says, from start to end. */
  now: number
}

export interface Call {
  id: number
  prompt: unknown
  options: unknown
  /** The one that was current. */
  phase?: string | undefined
}

export type Result = { id: number; value: unknown } | { id: number; error: string }

export type Order = { program: Program; cpuSeconds: number } | Result

/** All that the script did on one order, until it had to wait. */
export interface Stretch {
  calls: Call[]
  phases: string[]
  logs: string[]
  end?: { value?: unknown } | { error: string }
}
