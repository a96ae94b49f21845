/** MCP's way into a session. With no file that could declare a server, nothing more is loaded. */
import { existsSync } from 'node:fs'
import { placesOf } from '../../../config/mcp/places'
import type { InstantCommand } from '../../../core/command'
import type { CallMcpTool, ExtensionInfo } from '../../../core/extension'
import type { ServerStatus } from '../../../core/mcp'
import type { Extension, Host, Site } from '../ports'
import type { Pool } from './pool'
import type { Roster } from './roster'

export interface SessionMcp extends Extension {
  callTool: CallMcpTool
  /** For the `init` frame. */
  servers(): { name: string; status: ServerStatus }[]
  /** Only where a program drives the session. */
  pool?: Pool
}

const mayHaveServers = ({ options, plugins }: Site) =>
  !!options.mcpConfigs?.length ||
  plugins.some(({ mcpServers }) => mcpServers.length > 0) ||
  placesOf(options).some(({ file }) => existsSync(file))

const mcpCommand = (roster: Roster): InstantCommand => ({
  names: ['mcp'],
  summary: 'show the MCP servers, or reconnect one',
  argument: '[name | reconnect name]',
  answer: async (argument) => (await import('./command')).answer(roster, argument),
})

export async function openMcp(host: Host): Promise<SessionMcp> {
  const roster: Roster = mayHaveServers(host)
    ? (await import('./roster')).rosterOf(host)
    : { members: [], unreadable: [] }
  const command = mcpCommand(roster)
  if (host.options.link) return (await import('./pool')).openPool(host, roster, command)
  if (roster.members.length + roster.unreadable.length > 0)
    return (await import('./session')).join(host, roster, command)
  return {
    commands: () => [command],
    servers: () => [],
    callTool: (name) => Promise.reject(new Error(`There is no MCP server named "${name}".`)),
  }
}

export async function inspectMcp(site: Site): Promise<ExtensionInfo[]> {
  if (!mayHaveServers(site)) return []
  const { rosterOf, rowsOf, untriedRow } = await import('./roster')
  return rowsOf(rosterOf(site), (member) => untriedRow(member, site))
}
