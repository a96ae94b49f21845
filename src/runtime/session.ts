/** The handle of an open session. */
import type { Settings } from '../config/settings'
import type { CommandInfo, InstantCommand } from '../core/command'
import type { Entry, Origin } from '../core/entry'
import type { Env } from '../core/env'
import type { JobInfo } from '../core/event'
import type { Plugin } from '../core/extension'
import type { Ledger } from '../core/ledger'
import type { Mask } from '../core/mask'
import type { ServerStatus } from '../core/mcp'
import type { Model } from '../core/model'
import type { UserMode } from '../core/permission'
import type { Receipt } from '../core/receipt'
import type { BackgroundTask } from '../core/tasks'
import type { Blobs } from '../core/tool'
import type { EndReason } from './extensions/hooks/lifecycle'
import type { Ticket } from './inbox'
import type { Input } from './options'
import type { Remote } from './remote'
import type { Status } from './status'
import type { Workplace } from './undo'

interface Delivery {
  /** If false, the prompt waits for a later one. */
  startsTurn?: boolean
  /** A program wrote it, so `/` and `@` mean nothing. */
  isLiteral?: boolean
  /** The sender's id for it, which is logged. */
  uuid?: string | undefined
  /** Whose words they are, if not the owner's. Those are literal too. */
  origin?: Origin
}

/** What a surface holds. */
export interface Session {
  id: string
  cwd: string
  /** The model, then its fallbacks. */
  readonly models: readonly [Model, ...Model[]]
  /** The variable that the model's key came from. */
  readonly keySource: string | undefined
  /** For a process that a surface starts: Latigo's environment, without the keys that are withheld now. */
  childEnv(): Env
  /** Replies are logged as they came, so a surface that posts them elsewhere masks them with this. */
  mask: Mask
  mode(): UserMode
  /** Throws if the mode is forbidden. */
  setMode(mode: UserMode): void
  mayHaveMode(mode: UserMode): boolean
  /** On to the next mode that the user may have. */
  cycleMode(): void
  /** What is wrong with the text as an allow rule, if anything. */
  objectionToAllowing(rule: string): string | undefined
  toolNames: readonly string[]
  /** The kinds of agent that can be started. */
  agentTypes(): string[]
  slashCommands: readonly (CommandInfo | InstantCommand)[]
  plugins: readonly Plugin[]
  mcpServers(): { name: string; status: ServerStatus }[]
  blobs: Blobs
  /** What has been spent since the session was opened. */
  ledger: Ledger
  /** Joins the running turn at its next step, or starts one. A slash command waits for the turn to end. */
  prompt(input: Input, how?: Delivery): Promise<Ticket>
  /** The user's own command, which waits as a slash command does. The model is told of it, and does not answer. */
  runShell(command: string): Ticket
  /** The commands that are being waited for, with the end of their output. The user's own has the id `user`. */
  foreground(): { callId: string; tail: string }[]
  /** Makes jobs of them. False if there was none. */
  moveToBackground(): boolean
  /** The main agent's work in the background that will wake it. `end` stops it. */
  tasks(): Pick<BackgroundTask, 'id' | 'type' | 'description'>[]
  /** For what those have done since the last turn ended. */
  lateReceipt(): Receipt
  /** Cheap enough to ask after every event. */
  status(): Status
  /** The live branch, newest first. */
  history(): Iterable<Entry>
  logPath: string
  /** Brings a copy of the conversation in Claude Code's format up to date, and names it. */
  transcriptPath(): string
  /** Whether it has a log on disk that can be resumed. */
  isStored(): boolean
  settings(): Settings
  refreshSettings(): Promise<void>
  /** For undo and redo, whose entries are not emitted. Rejects if nothing is stored, or a turn is running. */
  workplace(): Promise<Workplace>
  /** What a program can ask besides prompts. */
  remote(): Promise<Remote>
  /** Resolves when the hooks for the session's start have run. */
  started: Promise<void>
  /** Starts a turn for a call that a hook deferred. False if there is none. */
  resumeDeferred(): boolean
  interrupt(): void
  idle(): Promise<void>
  /** Waits, too, for the background tasks that will wake the agent, and for the turns that they start. At a limit, it stops them. */
  settled(): Promise<void>
  /** Stops the turn and the children, and runs the hooks for the session's end. For just ahead of `close`. */
  end(reason: EndReason): Promise<void>
  /** Ends every process, and returns the jobs that were still running. Without `end`, children are left as after a crash. */
  close(): JobInfo[]
}
