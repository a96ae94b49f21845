/** The functions that Latigo calls in your program: for permission, and as hooks. */
import type { JsonObject, PermissionMode } from './messages.mjs'

export interface CallbackContext {
  /** Aborts once the answer is no longer wanted. */
  signal: AbortSignal
}

export type PermissionUpdate = { destination: 'session' | 'localSettings' | 'projectSettings' | 'userSettings' } & (
  | { type: 'addRules'; behavior: 'allow' | 'ask' | 'deny'; rules: { toolName: string; ruleContent?: string }[] }
  | { type: 'addDirectories'; directories: string[] }
  | { type: 'setMode'; mode: PermissionMode }
)

export type PermissionResult =
  | { behavior: 'allow'; updatedInput?: JsonObject | undefined; updatedPermissions?: PermissionUpdate[] | undefined }
  | { behavior: 'deny'; message?: string | undefined; interrupt?: boolean | undefined }

/** Called only where the rules and the mode would ask. If it throws, the call is denied. */
export type CanUseTool = (
  toolName: string,
  input: JsonObject,
  context: CallbackContext & {
    toolUseID: string
    /** Why Latigo asks. */
    decisionReason: string | undefined
    /** Return these as `updatedPermissions` for "always". */
    suggestions: PermissionUpdate[]
    /** The child that asks. */
    agentID: string | undefined
  },
) => PermissionResult | Promise<PermissionResult>

interface Call {
  tool_name: string
  tool_input: JsonObject
  tool_use_id: string
}

interface Stopping {
  stop_hook_active: boolean
  last_assistant_message?: string
}

interface Context {
  /** Text for the model. */
  additionalContext?: string
}

/** What each event is told, and what it may answer in `hookSpecificOutput`. */
interface Events {
  PreToolUse: {
    input: Call
    output: Context & {
      permissionDecision?: 'allow' | 'deny' | 'ask' | 'defer'
      permissionDecisionReason?: string
      updatedInput?: JsonObject
    }
  }
  PermissionRequest: {
    input: Omit<Call, 'tool_use_id'> & { permission_suggestions?: PermissionUpdate[] }
    output: { decision: PermissionResult }
  }
  PostToolUse: {
    input: Call & { tool_response: unknown; duration_ms: number }
    output: Context & { updatedToolOutput?: unknown }
  }
  PostToolUseFailure: { input: Call & { error: string; is_interrupt: boolean }; output: Context }
  UserPromptSubmit: { input: { prompt: string }; output: Context & { sessionTitle?: string } }
  Stop: { input: Stopping; output: Context }
  SubagentStart: { input: { agent_id: string; agent_type: string }; output: Context }
  SubagentStop: { input: Stopping & { agent_id: string; agent_type: string }; output: Context }
  PreCompact: { input: { trigger: 'manual' | 'auto'; custom_instructions?: string | null }; output: unknown }
  PostCompact: { input: { trigger: 'manual' | 'auto'; compact_summary: string }; output: unknown }
}

export type HookEvent = keyof Events

export type HookInput<Event extends HookEvent = HookEvent> = {
  [Each in Event]: Events[Each]['input'] & {
    hook_event_name: Each
    session_id: string
    transcript_path: string
    cwd: string
    permission_mode?: PermissionMode
    agent_id?: string
    agent_type?: string
  }
}[Event]

export interface HookJSONOutput<Event extends HookEvent = HookEvent> {
  /** False ends the turn, with `stopReason`. */
  continue?: boolean
  stopReason?: string
  decision?: 'block'
  reason?: string
  systemMessage?: string
  hookSpecificOutput?: { [Each in Event]: { hookEventName: Each } & Events[Each]['output'] }[Event]
}

type Awaitable<Value> = Value | Promise<Value>

/** Return nothing to have no say. */
export type HookCallback<Event extends HookEvent = HookEvent> = (
  input: HookInput<Event>,
  toolUseID: string | undefined,
  context: CallbackContext,
) => Awaitable<HookJSONOutput<Event> | undefined> | Awaitable<void>

export type Hooks = {
  [Event in HookEvent]?: {
    /** Exact names such as `Edit|Write`, or a regular expression. */
    matcher?: string
    hooks: HookCallback<Event>[]
    /** In seconds. */
    timeout?: number
  }[]
}
