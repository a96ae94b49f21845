/** A host's requests about the session's MCP servers. */
import * as z from 'zod/mini'
import { UserError } from '../../core/errors'
import type { Session } from '../../runtime'
import { anyObject, fieldsOf, type Serve } from './fields'

const serverName = z.string()

/** To ignore one would run the call unchecked, or on the wrong files. */
const UNSUPPORTED_IN_CALLS = ['check_permissions', 'input_files', 'output_files']

export function serverRequests({ remote }: Session): Record<string, Serve> {
  const servers = async () => (await remote()).servers
  return {
    mcp_status: async () => ({
      mcpServers: (await (await servers()).list()).map(({ name, status, scope, info, cause, tools }) => ({
        name,
        status,
        scope: scope === 'flag' ? 'dynamic' : scope,
        serverInfo: info,
        error: cause,
        tools: tools.map(({ name, description }) => ({ name, description })),
      })),
    }),
    mcp_set_servers: async (request) => (await servers()).replace(fieldsOf(request, { servers: anyObject }).servers),
    async mcp_reconnect(request) {
      await (await servers()).reconnect(fieldsOf(request, { serverName }).serverName)
    },
    async mcp_toggle(request) {
      const { serverName: name, enabled } = fieldsOf(request, { serverName, enabled: z.boolean() })
      await (await servers()).toggle(name, enabled)
    },
    async mcp_read_resource(request, signal) {
      const { serverName: name, uri } = fieldsOf(request, { serverName, uri: z.string() })
      return { contents: (await (await servers()).readResource(name, uri, signal)).contents }
    },
    async mcp_call(request, signal) {
      const { tool, arguments: input } = fieldsOf(request, { tool: z.string(), arguments: z.nullish(anyObject) })
      const unsupported = UNSUPPORTED_IN_CALLS.find((field) => request[field])
      if (unsupported) throw new UserError(`In the request mcp_call, Latigo does not take ${unsupported}.`)
      const { content, structuredContent, isError } = await (await servers()).callForProgram(tool, input ?? {}, signal)
      if (!isError || request.soft_error_result) return { content, structuredContent, isError }
      throw new UserError(content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n'))
    },
  }
}
