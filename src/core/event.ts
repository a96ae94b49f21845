/** What the runtime tells a surface. */
import type { AgentInfo, Report, WorkflowProgress } from './agent'
import type { Entry, Stamp, ToolResult } from './entry'
import type { Delta, Failure, Waiting } from './model'
import type { UserMode } from './permission'
import type { ScriptView } from './view'

export interface JobInfo {
  id: string
  callId: string
  description: string
  outputFile: string
}

interface HookRun {
  id: string
  event: string
  /** The event and its subject, as in `PreToolUse:Bash`. */
  name: string
}

/** What surfaces see: every entry as it is logged, and passing news that is not worth logging. */
export type Event =
  | Exclude<Entry, ToolResult>
  | (ToolResult & Stamp & { details?: unknown })
  | Delta
  | Waiting
  /** `command` is the text as typed, for a slash command or a `!` command that runs in place of a model's turn. */
  | { kind: 'turn_start'; command?: string }
  /** An attempt at a reply begins. Deltas of any earlier attempt are void. */
  | { kind: 'request'; model: string }
  | { kind: 'retry'; attempt: number; maxRetries: number; delayMs: number; failure: Failure }
  /** The model is writing a summary. */
  | { kind: 'compacting' }
  | { kind: 'mode'; mode: UserMode }
  /** An aside is for a person, and stays out of a stream of frames, where it could follow the last result. */
  | { kind: 'warning'; message: string; isAside?: true }
  | { kind: 'progress'; callId: string; tool: string; elapsedMs: number; tail: string }
  | { kind: 'hook_start'; hook: HookRun; status: string | undefined }
  | {
      kind: 'hook_end'
      hook: HookRun
      stdout: string
      stderr: string
      exitCode: number | null
      outcome: 'success' | 'error' | 'cancelled'
    }
  /** A bell, a title or a notification, which a hook has asked for. */
  | { kind: 'terminal'; sequence: string }
  | { kind: 'job_start'; job: JobInfo }
  | { kind: 'job_end'; job: JobInfo; status: 'completed' | 'failed' | 'stopped'; summary: string }
  | { kind: 'agent_start'; agent: AgentInfo }
  /** What happens in a child, at any depth. It is never itself one of these three. */
  | { kind: 'agent_event'; agent: AgentInfo; event: Event }
  | { kind: 'agent_end'; report: Report }
  /** What a call is about to do, for a surface that has not shown it with a question. */
  | { kind: 'preview'; callId: string; view: ScriptView }
  | { kind: 'workflow'; progress: WorkflowProgress }

export type Emit = (event: Event) => void

export const warning = (message: string): Event => ({ kind: 'warning', message })

/** For a check that runs again and again. A message is said anew only for a new `about`. */
export function withoutRepeats(warn: (message: string) => void): (message: string, about?: string) => void {
  const said = new Set<string>()
  return (message, about = '') => {
    if (!said.has(message + about) && said.add(message + about)) warn(message)
  }
}
