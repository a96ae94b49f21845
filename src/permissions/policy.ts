import type { Disk, PathGuard, UserMode } from '../core/permission'
import type { Rule } from './rules/parse'

/** All that a decision depends on. Every path in it is real. */
export interface Policy {
  mode: UserMode
  /** The user chose auto mode, and a folder's settings or the model's planning has set it aside. */
  isAutoSuspended?: boolean
  rules: readonly Rule[]
  /** Files that hold keys. They cannot be read unless a path rule allows it. */
  secrets(): readonly Rule[]
  home: string
  latigoHome: string
  /** Where the agent works: the starting folder first. */
  working: readonly string[]
  /** Other folders that may be read unasked, such as the session's saved output. */
  readable: readonly string[]
  /** Settings files and folders in unusual places, which are protected like the usual ones. */
  configuration: readonly string[]
  planFile: string
  /** Undefined while memory is off. Both folders may be read unasked, and the Markdown files in `own` written. */
  memory?: { own: string; claude: string } | undefined
  /** The kind of agent, if it may not be seen to write in the working folders. The sandbox leaves them open, for builds. */
  projectKeptFrom?: string
  blockReadsOutside: boolean
  blockWritesOutside: boolean
  /** Whatever would ask is denied, as in `dontAsk`. */
  neverAsk: boolean
  allowsSandboxed: boolean
  guard?: PathGuard | undefined
  disk: Disk
}

/** Whoever chose auto mode counts on its classifier to see what a rule such as `Bash(python *)` would let through. */
export const skipsBroadRules = ({ mode, isAutoSuspended }: Policy): boolean => mode === 'auto' || !!isAutoSuspended
