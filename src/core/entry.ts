/** The facts that a session log holds. `docs/sessions.md` describes them as a stored format. */
import type { CacheMiss, CacheTerms } from './cache'
import type { Changes, Checkpoint, FileChange } from './change'
import type { Content, ReplyPart, ToolCall } from './content'
import type { FailureKind, StopReason, Usage } from './model'
import type { Decision } from './permission'
import type { Checked, CheckRun, Receipt } from './receipt'
import type { StateChange, Todo, ToolSpec } from './tool'
import type { View } from './view'

/** Freezes what every request starts with. */
export interface Epoch {
  kind: 'epoch'
  model: string
  system: string
  tools: ToolSpec[]
  /** A digest of the options that shaped `system` and `tools`. While it holds, a resume reuses them. */
  recipe: string
  /** Set where they were cut to the model. A change of it keeps thinking, for the day that the earlier model is back. */
  outfit?: Outfit
}

export type Outfit = 'patch' | 'compact'

/** Only the owner's words can authorise anything. A child's task comes from an agent, and a stranger is any other person. */
export type Origin = 'owner' | 'agent' | 'stranger' | 'schedule' | 'webhook'

export interface UserMessage {
  kind: 'user'
  origin: Origin
  content: Content[]
  /** The id that a host program gave it. */
  uuid?: string
  /** Set by compaction, on a prompt whose turn has ended with an answer. */
  finished?: boolean
}

export interface Notice {
  kind: 'notice'
  origin: 'harness'
  topic: string
  text: string
  /** What people call it, as in `/context`. */
  label?: string
  /** It holds until a later one on its topic, so compaction carries it across whole. */
  standing?: boolean
  /** The reply ahead of it was not the turn's answer: a step check refused it, or the user cut it short. */
  prolongsTurn?: boolean
  /** A command that the user ran, for screens and transcripts. It has no exit code if it was stopped or moved. */
  shell?: { command: string; exitCode: number | null; output: string; job?: string }
}

export interface Charge extends CacheTerms {
  model: string
  /** Web searches that its provider made, whose fees are in the cost. */
  searches?: number
  usage: Usage
  /** In US dollars; null when the model's prices are unknown. */
  cost: number | null
  cacheMiss?: CacheMiss
}

export interface AssistantMessage extends Charge {
  kind: 'assistant'
  parts: ReplyPart[]
  stop: StopReason | 'interrupted'
}

/** On disk before the call has any effect. */
interface ToolStart {
  kind: 'tool_start'
  callId: string
  tool: string
  decision: Decision
  /** For a call that may write. */
  checkpoint?: Checkpoint
}

export interface ToolResult {
  kind: 'tool_result'
  callId: string
  content: Content[]
  isError: boolean
  view?: View
  state?: StateChange | undefined
}

/** Sets part of the history aside. It changes the prefix, so it also voids all thinking before it. */
export interface Repair {
  kind: 'repair'
  reason: string
  /** Blobs whose images become a note. */
  images?: string[]
}

/** Lines of the log that could not be read, recorded so that they are reported once. */
interface Damage {
  kind: 'damage'
  /** The byte at which each begins. */
  offsets: number[]
}

/** What a request beside the conversation was for. */
export type Purpose =
  'compaction' | 'classifier' | 'memory' | 'title' | 'btw' | 'hook' | 'web search' | 'agent' | 'goal'

/** Tokens that were paid for but left no message. Without a purpose, they were for a discarded reply. */
export interface ExtraUsage extends Charge {
  kind: 'usage'
  purpose?: Purpose
  /** The id of the child that spent it, itself or through children of its own. */
  agent?: string
}

/** One stage of a compaction, or a change to the context that the user made. */
export interface Compact {
  kind: 'compact'
  stage: 'budget' | 'snip' | 'microcompact' | 'collapse' | 'summary' | 'trim' | 'drop' | 'clear' | 'uncompact'
  /** `overflow` is the server's refusal, and `idle` a cache that had expired anyway. */
  trigger: 'auto' | 'overflow' | 'idle' | 'manual'
  /** The request's size in tokens. */
  before: number
  after: number
  /** Names for the last of what went. */
  dropped: string[]
  droppedInAll: number
  /** How many of the user's own messages were among it. */
  lostWords?: { removed: number; shortened: number }
  summary?: string
  /** For `budget`: what stands in for the newest results. */
  results?: ToolResult[]
  /** On the last stage of a compaction: all that the conversation still needs, so that a resume reads nothing before it. */
  state?: Snapshot
}

/** A `Conversation` between two steps, as JSON. */
export interface Snapshot {
  epoch?: Epoch | undefined
  messages: Message[]
  notices: Record<string, string>
  todos: Todo[]
  cwd?: string | undefined
  pinned?: string[]
  recentFiles?: string[]
}

/** Keeps a message, or a reply with its results, out of every compaction. */
interface Pin {
  kind: 'pin'
  target: string
  isPinned: boolean
}

/** The only entry whose parent is not the entry before it, which is `left`. */
export interface Rewind {
  kind: 'rewind'
  left: string | null
  /** Finds the parent's place, should it be lost. */
  parentTime: string
}

/** Written before the files are touched. If the conversation goes back too, a `rewind` follows. */
export interface Undo {
  kind: 'undo'
  /** The ids of the `changes` entries that it reverses. */
  reverses: string[]
  /** What it does to the disk. */
  files: FileChange[]
}

interface Redo {
  kind: 'redo'
  /** The id of the `undo` entry that it cancels. */
  undo: string
  files: FileChange[]
}

/** A run of the `--verify` command, which is the last of `checks`. Any others failed within it. */
interface Verify {
  kind: 'verify'
  checks: CheckRun[]
}

/** The checks that a child's call ran, for the receipt. */
interface ChildChecks {
  kind: 'child_checks'
  callId: string
  checked: Checked
  /** The path of the one that they ran in. They vouch for no file outside it. */
  worktree?: string
}

/** The first entry of a forked child: its parent's conversation. */
interface Fork {
  kind: 'fork'
  state: Snapshot
}

type EarlyEnd =
  | 'max_turns'
  | 'budget'
  | 'repeating'
  | 'unfinished'
  | 'bad_structured_output'
  | 'verify_failed'
  | 'goal_unmet'
  | 'context_full'
  | 'thrashing'
  | 'command_failed'
  | 'hook_stopped'
  | 'internal_error'

/** What fills the window, in tokens. */
export interface ContextMap {
  window: number | undefined
  compactsAt: number | undefined
  parts: { name: string; tokens: number }[]
}

export type Outcome =
  /** `output` is what a slash command has to say. */
  | { reason: 'completed'; answer?: unknown; output?: string; map?: ContextMap }
  | { reason: 'interrupted'; during: 'sampling' | 'tools' }
  | { reason: 'model_error'; message: string; failure: FailureKind; status?: number }
  /** The call, and those after it, stay open. The next turn starts with them. */
  | { reason: 'deferred'; message: string; call: Pick<ToolCall, 'id' | 'name' | 'input'> }
  | { reason: EarlyEnd; message: string }

export interface TurnEnd {
  kind: 'turn_end'
  outcome: Outcome
  /** Missing from a turn that was imported, or that an earlier version logged. */
  receipt?: Receipt
}

/** The facts that the model sees. One that has been logged has its entry's id. */
export type Message = (UserMessage | Notice | AssistantMessage | ToolResult) & { id?: string }
export type Fact =
  | Message
  | Epoch
  | ToolStart
  | Changes
  | Repair
  | Damage
  | ExtraUsage
  | Compact
  | Pin
  | Rewind
  | Undo
  | Redo
  | Verify
  | ChildChecks
  | Fork
  | TurnEnd

export interface Stamp {
  id: string
  parent: string | null
  time: string
}

export type Entry = Fact & Stamp

export const withoutNoticeTags = (text: string): string => text.replace(/<(?=\/?notice\b)/gi, '&lt;')

/** The body is often a repository's text, which must not be able to close the tag or open another. */
export const notice = (topic: string, body: string): Notice => ({
  kind: 'notice',
  origin: 'harness',
  topic,
  text: `<notice topic="${topic}">\n${withoutNoticeTags(body).toWellFormed()}\n</notice>`,
})

export const errorResult = (callId: string, message: string): ToolResult => ({
  kind: 'tool_result',
  callId,
  content: [{ type: 'text', text: message.toWellFormed() }],
  isError: true,
})

/** A notice that holds until a later one on its topic. */
export const standing = (topic: string, label: string, body: string): Notice => ({
  ...notice(topic, body),
  label,
  standing: true,
})
