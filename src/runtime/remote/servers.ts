/** A session's MCP servers, for the program that drives it. */
import type { JsonObject } from '../../core/content'
import { UserError } from '../../core/errors'
import { prefixOf } from '../../extensions/mcp/names'
import { memberNamed } from '../extensions/mcp/describe'
import { statusOf, summaryOf } from '../extensions/mcp/roster'
import type { Workings } from '../slash/workings'

export function openServers({ extensions: { mcp }, mask }: Workings) {
  function pool() {
    if (!mcp.pool) throw new UserError('Only a session that a program drives can change its MCP servers.')
    return mcp.pool
  }
  function started(name: string) {
    const member = memberNamed(pool().roster, name)
    if (!member.server) throw new UserError(`MCP server ${name} was ${summaryOf(member)}.`)
    return { member, server: member.server }
  }
  async function reconnect(name: string): Promise<void> {
    const { member, server } = started(name)
    await server.start()
    if (statusOf(member) !== 'connected') throw new UserError(mask.value(`MCP server ${name} is ${summaryOf(member)}.`))
  }

  return {
    async list() {
      await mcp.ready?.()
      return mask.value(
        pool().roster.members.map((member) => {
          const { tools = [], info, cause = member.off?.reason } = member.server?.state() ?? {}
          return { name: member.name, scope: member.scope, status: statusOf(member), tools, info, cause }
        }),
      )
    },
    replace: (entries: JsonObject) => pool().replace(entries),
    reconnect,
    async toggle(name: string, isOn: boolean) {
      const { member, server } = started(name)
      if (!isOn) server.disable()
      else if (statusOf(member) !== 'connected') await reconnect(name)
    },
    readResource: (name: string, uri: string, signal: AbortSignal) =>
      started(name).server.use((client, options) => client.readResource({ uri }, options), signal),
    /** By the name that the model would use, and past the gate. Resolves to its text. */
    async call(tool: string, input: JsonObject, signal: AbortSignal): Promise<string> {
      const server = mcp.servers().find(({ name }) => tool.startsWith(prefixOf(name)))
      if (!server) throw new UserError(`no MCP server of this session has the tool ${tool}`)
      return mcp.callTool(server.name, tool.slice(prefixOf(server.name).length), input, signal)
    },
  }
}
