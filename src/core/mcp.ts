/** How an MCP server is reached, and what it can ask of the user. */
import type { JsonObject } from './content'
import type { Env } from './env'
import type { Channel } from './link'

export interface LocalAddress {
  type: 'stdio'
  command: string
  args: string[]
  env: Env
  cwd?: string | undefined
}

export interface RemoteAddress {
  type: 'http' | 'sse' | 'ws'
  url: string
  headers: Record<string, string>
  /** A shell command that prints more headers, as JSON. */
  headersHelper?: string | undefined
  oauth: {
    clientId?: string | undefined
    clientMetadataUrl?: string | undefined
    callbackPort?: number | undefined
    scopes?: string | undefined
  }
}

export interface ServerConfig {
  name: string
  /** With its variables filled in, so it can hold secrets. */
  address: LocalAddress | RemoteAddress | { type: 'sdk'; channel: Channel }
  /** Its command line or URL as written, which is what people are shown. */
  target: string
  timeoutMs?: number | undefined
  alwaysLoad: boolean
}

/** In the words of Claude Code's `init` frame. */
export type ServerStatus = 'pending' | 'connected' | 'needs-auth' | 'failed' | 'disabled'

/** The `tool` of a `Question` that a server asks. Its `input` is an `Elicitation`, and the answer's is an `Elicited`. */
export const ELICITATION = 'Elicitation'

/** Spelled as hooks and hosts receive it. */
export type Elicitation = { mcp_server_name: string; message: string } & (
  | { mode: 'form'; requested_schema: JsonObject }
  | { mode: 'url'; url: string; elicitation_id?: string | undefined }
)

export type Elicited = { action: 'accept' | 'decline' | 'cancel'; content?: JsonObject }
