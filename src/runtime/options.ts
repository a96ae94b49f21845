/** What a surface opens a session with. */
import type { SystemPromptChoice } from '../context/system'
import type { JsonObject } from '../core/content'
import type { Env } from '../core/env'
import type { Link } from '../core/link'
import type { Effort } from '../core/model'
import type { Ask } from '../core/permission'
import type { Limits } from '../loop/ports'
import type { Embedding } from './embedding'
import type { PermissionOptions } from './gate/policy'
import type { DebugChoice } from './observers/ports'

export interface SessionChoice {
  /** `key` is an id or a name. */
  from: 'new' | 'latest' | { key: string }
  /** Carry on in a copy. */
  fork?: boolean | undefined
  /** For a new session or a fork. */
  id?: string | undefined
  name?: string | undefined
  /** Keep nothing once the run is over. */
  isEphemeral?: boolean | undefined
  /** It is held to a visitor's limits, and from now on is not resumed without them. */
  isForVisitors?: boolean
}

export interface ExtensionOptions extends PermissionOptions {
  /** Files, or their JSON. */
  mcpConfigs?: string[] | undefined
  /** No MCP server but those. */
  strictMcpConfig?: boolean | undefined
  pluginDirs?: string[] | undefined
  /** No skills, and no commands from files. */
  noSkills?: boolean | undefined
  /** The only skills that the model may use. */
  onlySkills?: readonly string[] | undefined
  /** The hooks and MCP servers in the program that drives the session. */
  link?: Link | undefined
  /** More kinds of agent, as JSON or a file of it. */
  agents?: string | undefined
}

export interface SessionOptions extends ExtensionOptions, Embedding {
  session: SessionChoice
  /** The uuid of a frame, after which the stored conversation is dropped. */
  resumeAt?: string | undefined

  /** The kind of agent that the main one is. */
  agent?: string | undefined
  /** The main agent only delegates. */
  isCoordinator?: boolean | undefined
  /** The name of a worktree to work in, or true for a new name. */
  worktree?: string | true | undefined

  model?: string | undefined
  fallbackModels: string[]
  effort?: Effort | undefined
  /** They win over the environment and the settings, and no command sees them. */
  variables?: Env | undefined
  limits: Limits
  /** Compacts as if the window were this small. */
  compactWindow?: number | undefined

  systemPrompt: SystemPromptChoice
  /** Files that stand in for the texts in `systemPrompt`. */
  systemPromptFiles: SystemPromptChoice
  /** The built-in tools to offer, if not all. */
  tools?: string[] | undefined
  bare: boolean
  /** With `bare`, only the customisations go, and every built-in tool stays. */
  keepsTools?: boolean | undefined
  noLanguageServers?: boolean | undefined
  /** A JSON Schema that the final answer must match. */
  answerSchema?: JsonObject | undefined
  /** A command that must pass before a turn completes. */
  verify?: string | undefined
  debug?: DebugChoice | undefined

  /** A program drives it, so a hook may defer a call. */
  isHeadless?: boolean | undefined
  /** It stays open between turns, and has no schedules but its own. */
  hasLoops?: boolean | undefined
  /** Runs the `Setup` hooks at the start. */
  setup?: 'init' | 'maintenance' | undefined
  /** The session is only opened for its hooks, which may start no turn. */
  isSetupOnly?: boolean | undefined

  /** Without it, whatever would ask is denied. */
  ask?: Ask | undefined
}

/** A prompt as a surface receives it. */
export type Input = ({ type: 'text'; text: string } | { type: 'image'; bytes: Uint8Array })[]
