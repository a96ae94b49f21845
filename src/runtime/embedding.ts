/** Options for a program that holds a session in its own process. No flag sets them. */
import type { Stay } from '../agents/worktrees'
import type { Env } from '../core/env'
import type { Limits } from '../host/sandbox/limits'
import type { Pack } from '../host/shell/watchdog'
import type { Driver } from './driver'
import type { Equipment, Host } from './extensions/ports'
import type { Neighbours } from './neighbours'

/** The part of an extension that bears on tools. */
export type ToolSource = Pick<Equipment, 'tools' | 'deferredTools' | 'ready' | 'wrap'>

export type Opened = { driver: Driver } & Pick<Host, 'log' | 'commands' | 'gate' | 'tasks'>

export interface Embedding {
  toolSources?: readonly ToolSource[]
  /** The calls come from elsewhere, so the session opens without a key. */
  needsNoModel?: boolean
  /** The program's own, by name. They are masked as keys are. */
  secrets?: Readonly<Record<string, string>>
  /** Stands in for `autoBackgroundSeconds`, where no setting has one. */
  backgroundSeconds?: number
  /** Any other server is as if it were not declared. */
  onlyMcpServers?: readonly string[]
  /** The whole environment of commands, in place of Latigo's own and the settings'. */
  commandVariables?: Env
  /** Has the last word on what a sandboxed command may touch. */
  narrowSandbox?(limits: Limits): Promise<Limits>
  /** Takes a summary's lasting facts, in place of the memory folder. */
  keepFacts?(facts: readonly string[]): void
  /** Saves a process for each session's shell. */
  pack?: Pack
  /** The same for all the sessions of a process, so that none takes another's changes for its own. */
  neighbours?: Neighbours
  /** A worktree to work in, which the program has made and will remove. */
  stay?: Stay
  /** Gets the means to run tasks of its own, before the session is returned. */
  onOpen?(parts: Opened): void
}
