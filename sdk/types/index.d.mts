/** The public surface of `import … from 'latigo'`. See docs/sdk.md. */
import type { CanUseTool, Hooks } from './callbacks.mjs'
import type { ImageBlock, JsonObject, PermissionMode, SDKMessage, TextBlock } from './messages.mjs'
import type { McpServerConfig, Schema, SdkMcpServer, SdkTool, ToolHandler } from './tools.mjs'

export type {
  CanUseTool,
  HookCallback,
  HookEvent,
  HookInput,
  HookJSONOutput,
  Hooks,
  PermissionResult,
  PermissionUpdate,
} from './callbacks.mjs'
export type {
  PermissionMode,
  Receipt,
  SDKAssistantMessage,
  SDKMessage,
  SDKResultMessage,
  SDKSystemMessage,
  SDKUserMessage,
} from './messages.mjs'
export type { McpServerConfig, Schema, SdkMcpServer, SdkTool, ToolResult } from './tools.mjs'

/** Text, or a message that can hold images and bring its own `uuid`. */
export type Prompt =
  string | { type: 'user'; message: { role: 'user'; content: string | (TextBlock | ImageBlock)[] }; uuid?: string }

interface AllOptions<Output> {
  cwd: string
  /** Replaces the environment, which is otherwise this process's. */
  env: Record<string, string | undefined>
  /** Ends the query, which then throws the signal's reason. To end only a turn, call `interrupt`. */
  signal: AbortSignal

  model: string
  fallbackModel: string
  effort: 'low' | 'medium' | 'high' | 'xhigh' | 'max'
  maxTurns: number
  maxBudgetUsd: number
  /** A command that must pass before a turn may finish. */
  verify: string

  /** Replaces Latigo's own. */
  systemPrompt: string
  appendSystemPrompt: string
  /** Makes `/command` and `@file` in prompts plain text. Set it for text that you did not write. */
  verbatimPrompts: boolean
  /** Makes each answer a value that matches the schema, in the result's `structured_output`. */
  outputFormat: { type: 'json_schema'; schema: Schema<Output> }
  includePartialMessages: boolean

  /** The only built-in tools to offer. */
  tools: readonly string[]
  /** A tool of the server under the key `KEY` is called `mcp__KEY__TOOL`. */
  mcpServers: Record<string, McpServerConfig>
  hooks: Hooks

  /** Rules for what runs unasked, such as `Edit` or `Bash(npm test *)`. */
  allowedTools: readonly string[]
  disallowedTools: readonly string[]
  permissionMode: PermissionMode
  /** Lets `setPermissionMode` switch to `bypassPermissions`. */
  allowDangerouslySkipPermissions: boolean
  additionalDirectories: readonly string[]
  /** Without it, whatever would ask is denied. */
  canUseTool: CanUseTool

  /** Settings for this query, or the path of a file of them. */
  settings: JsonObject | string
  settingSources: readonly ('user' | 'project' | 'local')[]
  /** Applies the folder's own settings in full, with its hooks and servers. */
  trust: boolean

  /** The id or the name of a session to carry on. */
  resume: string
  /** Carries on the folder's latest session. */
  continue: boolean
  /** With `resume` or `continue`, works in a copy. */
  forkSession: boolean
  /** A UUID for a new session or a copy. */
  sessionId: string
  /** False keeps no log, so that there is nothing to resume or rewind. */
  persistSession: boolean

  /** Gets what Latigo prints on standard error. */
  stderr: (text: string) => void
  /** Any other flag, by its name without the dashes. Null is for one that takes no value. */
  extraArgs: Record<string, string | null>
  /** For a bundled program, which has no copy of the package. */
  pathToLatigoExecutable: string
}

export type Options<Output = unknown> = { [Name in keyof AllOptions<Output>]?: AllOptions<Output>[Name] | undefined }

export interface RewindFilesResult {
  canRewind: boolean
  /** Why not, in a dry run. A real one rejects. */
  error?: string
  filesChanged?: string[]
  /** Those that cannot be put back. */
  filesLeft?: { path: string; reason: string }[]
  insertions?: number
  deletions?: number
}

/** Latigo starts when this is first used, and has ended by the time a loop over it has. */
export interface Query<Output = unknown> extends AsyncIterableIterator<SDKMessage<Output>> {
  /** Ends the running turn, which still gives its result. The session goes on. */
  interrupt(): Promise<void>
  setPermissionMode(mode: PermissionMode): Promise<void>
  setModel(model: string): Promise<void>
  /** Undoes what the agent did to files since the prompt with this `uuid`. The conversation stays. */
  rewindFiles(userMessageId: string, options?: { dryRun?: boolean }): Promise<RewindFilesResult>
  /** Stops Latigo and all that it started, as leaving the loop does. */
  close(): Promise<void>
}

/** Runs the agent on one prompt, or on each that an iterable gives. */
export function query<Output = unknown>(request: {
  prompt: Prompt | AsyncIterable<Prompt>
  options?: Options<Output> | undefined
}): Query<Output>

/** A tool that runs in this process. What the handler throws reaches the model as the call's error. */
export function tool<Input = JsonObject>(
  name: string,
  description: string,
  inputSchema: Schema<Input>,
  handler: ToolHandler<Input>,
): SdkTool

/** Groups tools for `mcpServers`. Any number of queries can share one. */
export function createSdkMcpServer(server: { name: string; tools: readonly SdkTool[] }): SdkMcpServer
