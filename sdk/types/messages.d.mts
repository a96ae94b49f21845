/** What a query yields: the frames of `--output-format stream-json`. */

export type PermissionMode = 'default' | 'plan' | 'acceptEdits' | 'auto' | 'dontAsk' | 'bypassPermissions'

export type JsonObject = Record<string, unknown>

export interface TextBlock {
  type: 'text'
  text: string
}

export interface ImageBlock {
  type: 'image'
  source: { type: 'base64'; media_type: string; data: string }
}

type ReplyBlock =
  | TextBlock
  | { type: 'tool_use'; id: string; name: string; input: JsonObject }
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'redacted_thinking'; data: string }

interface ToolResultBlock {
  type: 'tool_result'
  tool_use_id: string
  content: string | (TextBlock | ImageBlock)[]
  is_error?: boolean
}

interface Usage {
  input_tokens: number
  output_tokens: number
  cache_creation_input_tokens: number
  cache_read_input_tokens: number
}

interface Reply {
  id: string
  type: 'message'
  role: 'assistant'
  model: string
  content: ReplyBlock[]
  stop_reason: string | null
  stop_sequence: string | null
  usage: Usage
}

interface Stamped {
  session_id: string
  uuid: string
  /** The child that it comes from. */
  agent_id?: string
}

interface InConversation extends Stamped {
  /** The call that started the child, or null for the main agent. */
  parent_tool_use_id: string | null
  subagent_type?: string
}

/** One block of a reply. The blocks of one reply share `message.id`. */
export interface SDKAssistantMessage extends InConversation {
  type: 'assistant'
  message: Reply
  /** Set if the text is a provider's failure, such as `rate_limit`. */
  error?: string
}

/** A tool's result or, with `isReplay`, a prompt, whose `uuid` is what `rewindFiles` takes. */
export interface SDKUserMessage extends InConversation {
  type: 'user'
  message: { role: 'user'; content: string | (TextBlock | ImageBlock | ToolResultBlock)[] }
  isReplay?: true
  tool_use_result?: unknown
}

type Delta =
  | { type: 'text_delta'; text: string }
  | { type: 'thinking_delta'; thinking: string }
  | { type: 'signature_delta'; signature: string }
  | { type: 'input_json_delta'; partial_json: string }

interface StreamEvent extends InConversation {
  type: 'stream_event'
  event:
    | { type: 'message_start'; message: Reply }
    | { type: 'content_block_start'; index: number; content_block: { type: string; id?: string; name?: string } }
    | { type: 'content_block_delta'; index: number; delta: Delta }
    | { type: 'content_block_stop'; index: number }
    | { type: 'message_delta'; delta: { stop_reason: string | null; stop_sequence: string | null }; usage: Usage }
    | { type: 'message_stop' }
}

interface ToolProgress extends InConversation {
  type: 'tool_progress'
  tool_use_id: string
  tool_name: string
  elapsed_time_seconds: number
  /** The end of what it has printed so far. */
  output: string
}

interface ConversationReset extends Stamped {
  type: 'conversation_reset'
  new_conversation_id: string
}

/** A child, a workflow or a background command. */
interface Task {
  task_id: string
  tool_use_id?: string
  description: string
  subagent_type?: string
}

interface TaskUsage {
  total_tokens: number
  tool_uses: number
  duration_ms: number
}

interface HookRun {
  hook_id: string
  hook_name: string
  hook_event: string
}

interface SystemFields {
  /** Opens each turn. */
  init: {
    cwd: string
    model: string
    permissionMode: PermissionMode
    tools: string[]
    mcp_servers: { name: string; status: string }[]
    slash_commands: string[]
    skills: string[]
    agents: string[]
    plugins: { name: string; path: string }[]
    output_style: string
    apiKeySource: string
    /** Latigo's version. */
    claude_code_version: string
  }
  status: { status: 'compacting' | 'requesting' | null; permissionMode?: PermissionMode }
  informational: { content: string; level: 'info' | 'warning' }
  permission_denied: { tool_name: string; tool_use_id: string; message: string }
  api_retry: {
    attempt: number
    max_retries: number
    retry_delay_ms: number
    error_status: number | null
    error: string
  }
  compact_boundary: { compact_metadata: { trigger: 'manual' | 'auto'; pre_tokens: number; post_tokens: number } }
  hook_started: HookRun
  hook_response: HookRun & {
    output: string
    stdout: string
    stderr: string
    exit_code?: number
    outcome: 'success' | 'error' | 'cancelled'
  }
  task_started: Task & {
    task_type?: string
    workflow_name?: string
    is_backgrounded?: boolean
    spawn_depth?: number
    parent_task_id?: string
  }
  task_progress: Task & { usage: TaskUsage; last_tool_name?: string; summary?: string }
  task_updated: Task & { patch: { status: 'completed' | 'failed' | 'killed'; end_time: number; error?: string } }
  task_notification: Task & {
    status: 'completed' | 'failed' | 'stopped'
    summary: string
    output_file: string
    usage?: TaskUsage
  }
}

export type SDKSystemMessage = {
  [Subtype in keyof SystemFields]: Stamped & { type: 'system'; subtype: Subtype } & SystemFields[Subtype]
}[keyof SystemFields]

/** What a turn did, taken from the log and not from the model's word. */
export interface Receipt {
  files_changed: string[]
  /** `exit_code` is null where it is not known. */
  checks: { command: string; exit_code: number | null }[]
  edited_after_last_check: boolean
}

interface ModelUsage {
  inputTokens: number
  outputTokens: number
  cacheReadInputTokens: number
  cacheCreationInputTokens: number
  webSearchRequests: number
  costUSD: number
  contextWindow: number | null
  maxOutputTokens: number | null
}

interface Ending extends Stamped {
  type: 'result'
  /** `completed`, or why the turn ended early. */
  terminal_reason: string
  stop_reason: string | null
  num_turns: number
  duration_ms: number
  duration_api_ms: number
  /** Of the whole query so far, as is `modelUsage`. */
  total_cost_usd: number
  modelUsage: Record<string, ModelUsage>
  /** Of this turn. */
  usage: Usage
  cache_misses: { cause: string; tokens: number; cost_usd: number }[]
  permission_denials: { tool_name: string; tool_use_id: string; tool_input: JsonObject; agent_id?: string }[]
  /** What had arrived of a reply that was cut off. */
  partial_result?: string
  receipt: Receipt
}

interface Success<Output> extends Ending {
  subtype: 'success'
  /** True if the model could not be reached. `result` then says why. */
  is_error: boolean
  result: string
  structured_output?: Output
  api_error_status?: number | null
  deferred_tool_use?: { id: string; name: string; input: JsonObject }
}

interface Failure extends Ending {
  subtype: 'error_during_execution' | 'error_max_turns' | 'error_max_budget_usd' | 'error_max_structured_output_retries'
  is_error: true
  errors: string[]
}

/** Ends each turn. */
export type SDKResultMessage<Output = unknown> = Success<Output> | Failure

/** Later versions may add types and subtypes, so pass over any that you do not know. */
export type SDKMessage<Output = unknown> =
  | SDKSystemMessage
  | SDKAssistantMessage
  | SDKUserMessage
  | SDKResultMessage<Output>
  | StreamEvent
  | ToolProgress
  | ConversationReset
