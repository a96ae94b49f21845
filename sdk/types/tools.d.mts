/** Schemas, custom tools and MCP servers. */
import type { CallbackContext } from './callbacks.mjs'
import type { JsonObject } from './messages.mjs'

interface Issue {
  readonly message: string
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined
}

type Validated<Value> = { readonly value: Value; readonly issues?: undefined } | { readonly issues: readonly Issue[] }

/** A Standard Schema that can also give its JSON Schema, as zod's can from version 4.2. */
export interface StandardSchema<Value = unknown> {
  readonly '~standard': {
    readonly validate: (value: unknown) => Validated<unknown> | Promise<Validated<unknown>>
    readonly jsonSchema: { readonly input: (options: { readonly target: 'draft-2020-12' }) => JsonObject }
    readonly types?: { readonly output: Value } | undefined
  }
}

interface JsonSchema {
  readonly type?: string | readonly string[]
  readonly '~standard'?: never
  readonly [keyword: string]: unknown
}

export type Schema<Value = unknown> = StandardSchema<Value> | JsonSchema

export type ToolResult =
  | string
  | {
      content: ({ type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string })[]
      isError?: boolean
    }

export type ToolHandler<Input> = (input: Input, context: CallbackContext) => ToolResult | Promise<ToolResult>

/** Made by `tool`. */
export interface SdkTool {
  readonly name: string
  readonly description: string
  readonly inputSchema: JsonObject
  /** Validates the input, and runs the handler. */
  readonly call: ToolHandler<unknown>
}

/** Made by `createSdkMcpServer`. */
export interface SdkMcpServer {
  readonly type: 'sdk'
  readonly name: string
  readonly tools: readonly SdkTool[]
}

export type McpServerConfig =
  | SdkMcpServer
  | { type?: 'stdio'; command: string; args?: string[]; env?: Record<string, string> }
  | { type: 'http' | 'sse'; url: string; headers?: Record<string, string> }
