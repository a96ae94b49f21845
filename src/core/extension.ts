/** What hooks, skills, MCP servers, plugins and language servers have in common. */
import type { JsonObject } from './content'
import type { Env } from './env'

/** One line of `/context` and `latigo doctor`. */
export interface ExtensionInfo {
  kind:
    | 'hook'
    | 'skill'
    | 'output style'
    | 'MCP server'
    | 'plugin'
    | 'language server'
    | 'web search'
    | 'agent'
    | 'workflow'
  name: string
  /** The file, folder or flag that it came from. */
  source: string
  /** `warn`: part of it was not understood. `fail`: it is disabled. */
  status: 'ok' | 'warn' | 'fail'
  detail?: string | undefined
  /** What it adds to every request. */
  tokens?: number | undefined
}

export const extensionLine = ({ kind, name, source, status, detail }: ExtensionInfo): string =>
  `${kind} ${name}, from ${source}${status === 'fail' ? ', is off' : ''}${detail ? `: ${detail}` : ''}`

/** JSON that a plugin gives for hooks or servers, not yet checked, and with its placeholders still in it. */
export interface Declared {
  file: string
  /** By event or by server's name, without any wrapper. */
  entries: JsonObject
}

/** An enabled plugin. Its paths are absolute, and exist. */
export interface Plugin {
  name: string
  root: string
  /** `CLAUDE_PLUGIN_ROOT`, `CLAUDE_PLUGIN_DATA` and its options, for the processes that it starts. */
  env: Env
  /** Fills in `${CLAUDE_PLUGIN_ROOT}`, `${CLAUDE_PLUGIN_DATA}` and `${user_config.NAME}`. Secrets only if `withSecrets`. */
  expand(text: string, withSecrets?: boolean): string
  /** Folders, or for commands and styles also single files. A skill folder holds `SKILL.md`, or folders that do. */
  skills: string[]
  commands: string[]
  agents: string[]
  outputStyles: string[]
  hooks: Declared[]
  mcpServers: Declared[]
  lspServers: Declared[]
}

/** What an event's hooks said, together. */
export interface HookOutcome {
  /** The reason, if one blocked. */
  blocked?: string | undefined
  /** The reason, if one said `continue: false`. `fireHooks` counts that as blocking too. */
  stop?: string | undefined
  /** For the model. */
  context: string[]
  /** Their `hookSpecificOutput`, merged. */
  specific: JsonObject
}

/** Runs an event's hooks. `subject` is what their matchers see. It never rejects. */
export type FireHooks = (
  event: string,
  subject: string | undefined,
  fields: JsonObject,
  signal?: AbortSignal,
) => Promise<HookOutcome>

/** For a hook of type `mcp_tool`. Rejects if the server or the tool fails. */
export type CallMcpTool = (server: string, tool: string, input: JsonObject, signal: AbortSignal) => Promise<string>
