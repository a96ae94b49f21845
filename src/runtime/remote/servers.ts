/** A session's MCP servers, for the program that drives it. */

import type { JsonObject } from '../../core/content'
import { messageOf, UserError } from '../../core/errors'
import type { Request } from '../../core/permission'
import { fullName, named, prefixOf, serverName } from '../../extensions/mcp/names'
import { decide } from '../../permissions/decide'
import { memberNamed } from '../extensions/mcp/describe'
import { isServerDenied } from '../extensions/mcp/offers'
import { statusOf, summaryOf } from '../extensions/mcp/roster'
import type { Workings } from '../slash/workings'

export function openServers({ extensions: { mcp }, mask, gate }: Workings) {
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
  /** The program needs nobody's approval, but what is denied to the model is denied to it. */
  function refuseDenied(request: Request): void {
    const { verdict, reason } = decide(gate.policy(), request)
    if (verdict === 'deny') throw new UserError(`${request.tool} is denied. ${reason}.`)
  }
  async function masked<Value>(reply: Promise<Value>): Promise<Value> {
    return mask.value(await reply.catch((error) => Promise.reject(new UserError(mask.value(messageOf(error))))))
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
    readResource(name: string, uri: string, signal: AbortSignal) {
      const { member, server } = started(name)
      const tool = 'ReadMcpResourceTool'
      if (isServerDenied({ gate }, server)) throw new UserError(`MCP server ${name} is denied by a rule.`)
      refuseDenied({ tool, input: { server: member.name, uri }, effects: [{ kind: 'mcp', server: member.name }] })
      return masked(server.use((client, options) => client.readResource({ uri }, options), signal))
    },
    /** Resolves to the server's own result. */
    async callForProgram(tool: string, input: JsonObject, signal: AbortSignal) {
      await mcp.ready?.()
      for (const { name, server } of pool().roster.members) {
        const [, offered] = named(name, server?.state().tools ?? []).find(([each]) => each === tool) ?? []
        if (!server || !offered) continue
        const effect = {
          kind: 'mcp' as const,
          server: name,
          spellings: [fullName(name, offered.name), serverName(name)],
        }
        refuseDenied({ tool, input, effects: [effect] })
        return masked(
          server.use((client, options) => client.callTool({ name: offered.name, arguments: input }, options), signal),
        )
      }
      throw new UserError(`No connected MCP server has the tool ${tool}.`)
    },
    /** By the name that the model would use, and past the gate. Resolves to its text. */
    async call(tool: string, input: JsonObject, signal: AbortSignal): Promise<string> {
      // The longest, or the server `a` could answer for `a__b`.
      const [server] = mcp
        .servers()
        .filter(({ name }) => tool.startsWith(prefixOf(name)))
        .sort((a, b) => b.name.length - a.name.length)
      if (!server) throw new UserError(`no MCP server of this session has the tool ${tool}`)
      return mcp.callTool(server.name, tool.slice(prefixOf(server.name).length), input, signal)
    },
  }
}
