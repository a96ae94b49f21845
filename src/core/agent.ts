/** Agents that work for another: what kinds there are, who each one is, and what it hands back. */
import type { JsonObject } from './content'
import type { Plugin } from './extension'
import type { Spent } from './ledger'
import type { Effort } from './model'
import type { UserMode } from './permission'
import type { Receipt } from './receipt'

export const AGENT_TOOL = 'Agent'

/** A remote child is a task on the work board. */
export const ISOLATIONS = ['worktree', 'remote'] as const

/** A kind of agent. */
export interface AgentDefinition {
  name: string
  aliases?: string[]
  description: string
  /** The file or flag that it came from, or "Latigo". */
  source: string
  /** Its system prompt. */
  prompt: string
  /** Without a list, all of its parent's. */
  tools?: string[] | undefined
  /** Names of tools, or deny rules. */
  disallowedTools?: string[] | undefined
  /** As for `--model`, or `small`. Without one, its parent's. */
  model?: string | undefined
  effort?: Effort | undefined
  permissionMode?: UserMode | undefined
  maxTurns?: number | undefined
  omitClaudeMd?: boolean | undefined
  background?: boolean | undefined
  isolation?: (typeof ISOLATIONS)[number] | undefined
  color?: string | undefined
  hooks?: JsonObject | undefined
  plugin?: Plugin | undefined
  /** Their texts are in its context from the start. */
  skills?: string[] | undefined
  /** `named` are the session's, and `inline` are started for this agent alone. */
  mcpServers?: { named: string[]; inline: JsonObject } | undefined
  memory?: 'user' | 'project' | 'local' | undefined
  /** Goes ahead of the first prompt, if it is the main agent. */
  initialPrompt?: string | undefined
  /** Whatever is seen to change the working folders or git's history is denied. Unlike in plan mode, it can still run a build. */
  leavesProjectAlone?: boolean
  /** What was not understood, or is withheld. */
  problems?: string[]
}

export interface Worktree {
  path: string
  /** None if a hook made the folder. */
  branch?: string | undefined
  /** The root of the checkout that it was made from. */
  origin: string
  note?: string | undefined
}

export interface AgentInfo {
  id: string
  /** Its definition's name, or `fork`. */
  type: string
  /** What `SendMessage` can call it, besides its id. */
  name?: string | undefined
  description: string
  /** The call that started it, or resumed it. */
  callId?: string | undefined
  /** The id of the child that started it. None if the main agent did. */
  parent?: string | undefined
  /** From 1. */
  depth: number
  isBackground: boolean
  /** Set if Latigo asks it for a verdict, and no model has called for it. */
  purpose?: 'hook' | 'goal' | undefined
  /** The id of the run that it belongs to. */
  workflow?: string | undefined
  /** The forked skill that it runs. */
  skill?: string | undefined
  color?: string | undefined
  logPath: string
}

export const agentLabel = ({ name, type }: Pick<AgentInfo, 'name' | 'type'>): string => name ?? type

export type Ending = 'completed' | 'failed' | 'stopped'

/** One run of a child, from its start or its resumption. */
export interface Report {
  agent: AgentInfo
  status: Ending
  /** Its last words. */
  text: string
  /** If it was given a schema. */
  answer?: unknown
  /** Why it did not complete. */
  problem?: string | undefined
  /** With its own children. */
  spent: Spent
  toolUses: number
  /** The newest last. */
  lastCalls: string[]
  ms: number
  receipt: Receipt
  /** Set if it was kept, since there is work in it. */
  worktree?: Worktree | undefined
}

/** A running child, at a glance. */
export interface AgentStatus extends Pick<Report, 'agent' | 'spent' | 'toolUses'> {
  /** It waits for one of the places that `agents.maxConcurrent` allows. */
  isQueued: boolean
  /** Its latest call, while that runs. */
  action: string | undefined
  /** By `Date.now()`. */
  startedAt: number
}

export interface WorkflowProgress {
  id: string
  name: string
  callId: string
  /** `done` counts the calls that have ended, `failed` among them. */
  phases: { name: string; total: number; done: number; failed: number }[]
  spent: Spent
  /** Set on the last news of a run. `journal` is the file that holds each call's result. */
  ending?: { status: Ending; summary: string; journal: string }
}
