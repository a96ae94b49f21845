/** The vocabulary of the gate, shared by the tools that declare effects and the surfaces that ask. */
import type { AgentInfo } from './agent'
import type { JsonObject } from './content'
import type { View } from './view'

export const USER_MODES = ['default', 'plan', 'acceptEdits', 'auto', 'dontAsk', 'bypassPermissions'] as const
export type UserMode = (typeof USER_MODES)[number]

/** Claude Code's help calls the default mode `manual`. */
export const modeNamed = (name: unknown): UserMode | undefined =>
  name === 'manual' ? 'default' : USER_MODES.find((mode) => mode === name)

export type Effect =
  | { kind: 'read' | 'write'; path: string }
  | { kind: 'exec'; script: string; cwd: string; isSandboxed?: boolean }
  | { kind: 'net'; host: string }
  /** `spellings` are what people's rules call the tool and its server, whatever they have been renamed to. */
  | { kind: 'mcp'; server: string; spellings?: string[] }
  | { kind: 'spawn'; agent: string }
  /** Starts as many agents as a script likes. */
  | { kind: 'workflow'; subject: string; isUntrusted: boolean }
  /** `grants` names the rights that come with it. */
  | { kind: 'skill'; name: string; args?: string; grants?: string | undefined }
  /** Touches only what the session owns, such as its todo list or its jobs. */
  | { kind: 'session' }
  /** Changes what will run later, unattended. */
  | { kind: 'schedule' }
  /** Exists to put something to the user, so no rule or mode can answer for them. */
  | { kind: 'question'; shows?: JsonObject }

export interface Request {
  tool: string
  input: JsonObject
  effects: readonly Effect[]
}

export type Behavior = 'deny' | 'ask' | 'allow'

/** What is logged. */
export interface Decision {
  verdict: 'allow' | 'deny'
  reason: string
}

/** `classify` leaves it to auto mode's model. */
export type Verdict = Behavior | 'classify'

export interface Finding {
  subject: string
  verdict: Verdict
  reason: string
  /** A standing rule that would allow it from now on. */
  suggestion?: string | undefined
}

/** What the rules and the mode say, before anyone is asked. */
export interface Ruling {
  verdict: Verdict
  reason: string
  findings: Finding[]
  /** It changes nothing, so it can run beside other reads. */
  onlyReads: boolean
}

export interface Question {
  callId: string
  tool: string
  input: JsonObject
  /** Where the call would run, and its relative paths start: the folder of the asking agent's shell. */
  cwd?: string
  reason: string
  /** The same, for each part of the call that is in question. Empty where the reason is the classifier's. */
  findings: Finding[]
  /** The rules that "always" would save. Empty where no narrow rule covers the call. */
  suggestions: string[]
  /** What the call would do, if its tool can tell. */
  view?: View
  /** The child that asks. */
  agent?: AgentInfo | undefined
}

export type Scope = 'session' | 'local' | 'project' | 'user'

/** A change to the policy that comes with an answer. Without an `action` it adds. `isOfFlags` extends it to what flags have allowed. */
export type Grant =
  | {
      kind: 'rules'
      behavior: Behavior
      rules: string[]
      scope: Scope
      action?: 'remove' | 'replace'
      isOfFlags?: true
    }
  | { kind: 'folders'; folders: string[]; scope: Scope; action?: 'remove'; isOfFlags?: true }
  | { kind: 'mode'; mode: UserMode }

export type Answer =
  | { verdict: 'allow'; input?: JsonObject | undefined; grants?: Grant[] }
  | { verdict: 'deny'; message?: string | undefined; interrupt?: boolean }
  /** The turn ends with the call open, and a resume asks again. Where no call can be left open, it is a denial. */
  | { verdict: 'defer' }

/** Puts a question to the user. Approvals, plans and the model's own questions all go this way. */
export type Ask = (question: Question, signal: AbortSignal) => Promise<Answer>

/** A program's own objection to the use of a real path. It is asked at each use, and no rule or mode gets past it. */
export type PathGuard = (
  kind: 'read' | 'list' | 'write',
  path: string,
) => { verdict: 'deny' | 'ask'; reason: string } | undefined

/** The facts about the disk that a decision needs. They are handed in, so that deciding stays pure. */
export interface Disk {
  /** With every link followed as the system would, `..` included. The path need not exist. */
  realPath(path: string): string
  kindOf(path: string): 'file' | 'folder' | undefined
  namesIn(folder: string): string[]
  /** Whether git, asked only to look at this folder, could run a program that the user has not trusted. */
  gitMayRunCode(folder: string): boolean
}
