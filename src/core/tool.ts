/** The contract between the loop and a tool. */
import type { Content, JsonObject } from './content'
import type { Effect } from './permission'
import type { Hunk, View } from './view'

/** What the model is told about a tool. */
export interface ToolSpec {
  name: string
  description: string
  schema: JsonObject
}

export interface Todo {
  content: string
  status: 'pending' | 'in_progress' | 'completed'
  activeForm?: string | undefined
}

export type { Hunk, View }

/** A run of a file's lines or cells that the model was shown uncut, counted from 1. */
export interface Page {
  path: string
  digest: string
  first: number
  last: number
  total: number
}

/** What a call changed in the session's own state. It counts only once its result is logged. */
export interface StateChange {
  seen?: Record<string, string>
  /** The file is seen once its pages cover it. */
  page?: Page
  todos?: Todo[]
  cwd?: string
}

export interface ToolOutput {
  content: string | Content[]
  isError?: boolean
  /** The structured result that programs receive. It can be large, and is not logged. */
  details?: unknown
  view?: View
  state?: StateChange
}

export interface Blobs {
  /** Stores the bytes under their digest, and returns that name. */
  save(bytes: Uint8Array | string): string
  load(name: string): Buffer | undefined
  path(name: string): string
}

export interface ToolContext {
  callId: string
  /** What relative paths start from: the shell's working directory. */
  cwd: string
  home: string
  seen: ReadonlyMap<string, string>
  todos: readonly Todo[]
  blobs: Blobs
  /** For a tool that comes across files: whether the rules let the model see this one. */
  mayShow(path: string): boolean
  /** The user's reply, for a call whose effect is a question. */
  answer?: JsonObject | undefined
  /** By real path: what an editor holds of a file, where that is not saved. It stands in for the disk's content. */
  unsaved?: ReadonlyMap<string, Buffer>
  signal: AbortSignal
}

/** A tool says what it would touch, and never decides whether it may. What it throws goes to the model. */
export interface Tool<Input = unknown> extends ToolSpec {
  aliases?: readonly string[]
  /** In characters. Past it, the model gets the head and the tail, and the rest goes to a file. */
  resultLimit?: number
  /** For an MCP tool: its server, where that is declared, and whether the tool must be in every request. */
  server?: { name: string; scope?: string; alwaysLoad?: boolean }
  /** For a tool that only carries a call to another. Hooks, rules and the log's decision see the inner call. */
  unwrap?(input: JsonObject): { name: string; input: JsonObject }
  validate(input: JsonObject): Input
  effects(input: Input, context: ToolContext): Effect[]
  /** What `run` would do, for whoever is asked to approve it. It changes nothing, and throws what `run` would. */
  preview?(input: Input, context: ToolContext): Promise<View>
  /** For an approved call that may write. It comes ahead of the checkpoint, so what it saves is not the call's change. */
  prepare?(input: Input, context: ToolContext): Promise<void>
  run(input: Input, context: ToolContext): ToolOutput | Promise<ToolOutput>
}

export const findTool = (tools: readonly Tool[], name: string): Tool | undefined =>
  tools.find((tool) => tool.name === name || tool.aliases?.includes(name))

/** A copy with other parts. A spread would compute the schema, which most tools never need. */
export const amended = (tool: Tool, parts: Partial<Tool>): Tool =>
  Object.defineProperties({} as Tool, {
    ...Object.getOwnPropertyDescriptors(tool),
    ...Object.getOwnPropertyDescriptors(parts),
  })
