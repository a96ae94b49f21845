/** MCP servers in the host, whose messages travel inside `mcp_message`. */
import { type JsonObject, objectOf } from '../../core/content'
import { UserError } from '../../core/errors'
import type { Link } from '../../core/link'
import type { Wire } from './wire'

export interface Channels extends Pick<Link, 'channel'> {
  /** For what a server sends unasked. */
  deliver(server: string, message: JsonObject): void
}

/** `manifests` are the replies of a handshake that the host has made already. */
export function openChannels(wire: Wire, manifests: Record<string, JsonObject>): Channels {
  const listeners = new Map<string, (message: JsonObject) => void>()
  // Each is used once, since a later question is asked because something has changed.
  const cached = new Map(
    Object.entries(manifests).flatMap(([server, { initializeResult, toolsListResult }]): [string, unknown][] => [
      [`initialize ${server}`, initializeResult],
      [`tools/list ${server}`, toolsListResult],
    ]),
  )
  return {
    channel: (server) => ({
      listen: (receive) => void listeners.set(server, receive),
      async send(message, signal) {
        const key = `${message.method} ${server}`
        const result = cached.get(key)
        cached.delete(key)
        if (result) return { jsonrpc: '2.0', id: message.id, result }
        return objectOf(await wire.request({ subtype: 'mcp_message', server_name: server, message }, signal))
          .mcp_response
      },
    }),
    deliver(server, message) {
      const receive = listeners.get(server)
      if (!receive) throw new UserError(`No in-process MCP server named "${server}" is connected.`)
      receive(message)
    },
  }
}
