/** What an extension is given, and what it gives back. */

import type { SettingsStore } from '../../config/settings'
import type { AgentDefinition, AgentInfo } from '../../core/agent'
import type { JsonObject } from '../../core/content'
import type { ExtraUsage, Notice } from '../../core/entry'
import type { Env } from '../../core/env'
import type { Emit } from '../../core/event'
import type { CallMcpTool, Declared, ExtensionInfo, FireHooks, Plugin } from '../../core/extension'
import type { Mask } from '../../core/mask'
import type { StepCheck } from '../../core/step'
import type { Tasks } from '../../core/tasks'
import type { Blobs, Tool } from '../../core/tool'
import type { Log } from '../../session/log'
import type { SessionPlace } from '../../session/place'
import type { Validators } from '../../tools/structured-output'
import type { Definitions } from '../agents/definitions'
import type { Children } from '../agents/ports'
import type { NoticeSource } from '../briefing'
import type { AgentCommands } from '../commands'
import type { Gate } from '../gate'
import type { Lineup } from '../models/lineup'
import type { ExtensionOptions, SessionOptions } from '../options'
import type { Session } from '../session'
import type { SlashCommand } from '../slash/command'

/** Enough to find and check extensions, with or without a session. */
export interface Site {
  options: ExtensionOptions
  /** With the variables from settings. */
  env: Env
  store: SettingsStore
  plugins: readonly Plugin[]
  warn(message: string): void
}

/** One agent: the main one, or a child. */
export interface Host extends Site {
  /** For a child, with its own prompt and limits. Its folder is the gate's. */
  options: SessionOptions
  /** None for the main agent. */
  self: AgentInfo | undefined
  /** None for a fork, or for the main agent unless `--agent` names one. */
  definition: AgentDefinition | undefined
  definitions: Definitions
  /** Whether its definition, and each one above it, lets it have the tool. */
  mayUse(tool: string): boolean
  /** The session's, for a child too. */
  place: SessionPlace
  log: Log
  blobs: Blobs
  gate: Gate
  lineup: Lineup
  mask: Mask
  validators: Validators
  /** For each process that it starts: `env` without the session's keys. */
  childEnv(): Env
  emit: Emit
  /** Tells the model at its next step. */
  notify(news: Notice): void
  /** The same, and starts a turn if none is running. */
  wake(news: Notice): void
  tasks: Tasks
  /** Loads what it takes to start one. */
  children(): Promise<Children>
  commands: AgentCommands
  /** Logs a side call. */
  charge(usage: ExtraUsage): void
  /** These four reach other extensions, and so cannot be used until the session is open. */
  fireHooks: FireHooks
  /** Adds a skill's hooks for the rest of the session. */
  addHooks(declared: Declared, plugin?: Plugin): void
  callMcpTool: CallMcpTool
  /** The session's scheduled prompts, as hooks are told of them. */
  crons(): JsonObject[]
}

export type Running = Pick<Session, 'prompt'> & { isBusy(): boolean }

/** What an extension does for one agent. */
export interface Equipment {
  /** In every request. Asked once, at the start. */
  tools?: readonly Tool[]
  /** Listed by name until the model asks for one. Asked at each step, so it must be quick. */
  deferredTools?(): readonly Tool[]
  /** Each request waits for this, so it must have a short bound, but for the user's own hooks. */
  ready?(): Promise<void>
  /** Adds to what another tool does. */
  wrap?(tool: Tool): Tool
  notices?: NoticeSource
  /** Makes, for each turn, a check that is asked whenever the turn would complete. */
  beforeStop?(): StepCheck
  close?(): void
}

export interface Extension extends Equipment {
  /** Without it, a child gets nothing of this extension. It must be quick. */
  forChild?(child: Host): Equipment | Promise<Equipment>
  /** Asked whenever commands are listed or looked up. */
  commands?(): readonly SlashCommand[]
  /** Called once the session is open, for one that sends prompts of its own. */
  onOpen?(running: Running): void
  crons?: Host['crons']
  /** Its rows for `/context`. */
  report?(): ExtensionInfo[] | Promise<ExtensionInfo[]>
}
