import type { JobInfo } from '../core/event'
import type { Ledger } from '../core/ledger'
import type { Model } from '../core/model'
import type { UserMode } from '../core/permission'
import type { Blobs } from '../core/tool'
import type { Input } from './options'

interface Delivery {
  /** If false, the prompt waits for a later one. */
  startsTurn?: boolean
  /** A program wrote it, so `/` and `@` mean nothing. */
  isLiteral?: boolean
}

/** What a surface holds. */
export interface Session {
  id: string
  cwd: string
  /** The model, then its fallbacks. */
  models: readonly [Model, ...Model[]]
  /** The variable that the model's key came from. */
  keySource: string | undefined
  mode(): UserMode
  /** Throws if the mode is forbidden. */
  setMode(mode: UserMode): void
  toolNames: readonly string[]
  slashCommands: readonly { names: readonly string[]; summary: string }[]
  blobs: Blobs
  /** What has been spent since the session was opened. */
  ledger: Ledger
  /** Joins the running turn at its next step, or starts one. A slash command waits for the turn to end. */
  prompt(input: Input, how?: Delivery): Promise<void>
  interrupt(): void
  idle(): Promise<void>
  /** Ends every process that the session started, and returns the jobs that were still running. */
  close(): JobInfo[]
}
