/** What lives in the program that drives a session, and is reached by asking that program. */
import type { JsonObject } from './content'
import type { Ask } from './permission'

/** To one MCP server in that program. */
export interface Channel {
  /** Resolves to the reply, if the message is a request. */
  send(message: JsonObject, signal: AbortSignal): Promise<unknown>
  /** For what the server sends unasked. It replaces the earlier listener. */
  listen(receive: (message: JsonObject) => void): void
}

export interface Callback {
  id: string
  event: string
  matcher: string
  /** In seconds. */
  timeout?: number | undefined
  onFailure?: 'continue' | 'block' | undefined
  /** Resolves to what a command hook would print. */
  call(input: JsonObject, signal: AbortSignal): Promise<JsonObject>
}

export interface Link {
  callbacks: readonly Callback[]
  channel(server: string): Channel
  /** For an MCP server's question, which a program may answer although it judges no calls. */
  elicit?: Ask | undefined
}
