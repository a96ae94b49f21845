/** Starts a session's servers side by side, and gives the session what they offer. */
import { tokensIn, total } from '../../../context/tokens'
import { markedText } from '../../../core/content'
import { type Notice, notice } from '../../../core/entry'
import { wholeNumber } from '../../../core/env'
import { withoutRepeats } from '../../../core/event'
import { prefixOf } from '../../../extensions/mcp/names'
import { resourceTools } from '../../../extensions/mcp/resources'
import { createServer, type Server, type ServerPorts } from '../../../extensions/mcp/server'
import { callTool } from '../../../extensions/mcp/tools'
import { latigoHome } from '../../../host/app'
import type { SlashCommand } from '../../slash/command'
import type { Equipment, Host } from '../ports'
import { elicit } from './elicit'
import type { SessionMcp } from './index'
import { isServerDenied, type Offers, offersOf } from './offers'
import { limitsOf, type Member, type Roster, rowOf, rowsOf, statusOf } from './roster'

const CHARACTERS_A_TOKEN = 4

function sayWhatIsSkipped({ members, unreadable }: Roster, warn: (message: string) => void): void {
  for (const { problem } of unreadable) warn(`${problem} None of its MCP servers was started.`)
  const skipped = members.filter(({ off }) => off && !off.isChosen)
  for (const group of Map.groupBy(skipped, ({ file, off }) => file + off?.reason).values()) {
    const [names, { file, off }] = [group.map(({ name }) => name).join(', '), group[0] as Member]
    warn(`Latigo skipped the MCP server${group.length > 1 ? 's' : ''} ${names} in ${file}: ${off?.reason}.`)
  }
  for (const { name, file, notes } of members) for (const note of notes) warn(`MCP server ${name} in ${file}: ${note}.`)
}

/** So that the model can say why a server's tools are missing. The cause may be the server's words, and is left out. */
function absenceOf({ config: { name }, state }: Server): Notice[] {
  const { status } = state()
  if (status !== 'failed' && status !== 'needs-auth') return []
  const remedy = status === 'failed' ? `/mcp ${name} shows the user why` : `The user can run latigo mcp login ${name}`
  return [
    notice(
      `mcp-absent:${prefixOf(name)}`,
      `The MCP server ${name} did not connect. If its tools are missing: ${remedy}.`,
    ),
  ]
}

export async function join(host: Host, roster: Roster, command?: SlashCommand): Promise<SessionMcp> {
  const { options, env, mask } = host
  const { members } = roster
  const warn = withoutRepeats((message) => host.warn(mask.value(message)))
  const resultLimit = (wholeNumber(env, 'MAX_MCP_OUTPUT_TOKENS') ?? 25_000) * CHARACTERS_A_TOKEN
  const offers = new Map<Server, Offers>()
  const portsFor = ({ name, scope }: Member): ServerPorts => ({
    cwd: host.gate.folder(),
    home: latigoHome(options.env),
    childEnv: host.childEnv,
    limits: limitsOf(env),
    holdSecret: (secret) => host.lineup.models.keyring.hold(`mcp.${name}`, secret),
    elicit: (asked, signal) => elicit(host, asked, signal),
    onChange(server) {
      const { status, cause, notes } = server.state()
      const hint = status === 'failed' && server.log().trim() ? ` /mcp ${name} shows what it printed.` : ''
      if (cause) warn(`MCP server ${name} is not connected: ${cause}${status === 'failed' ? '.' : ''}${hint}`)
      for (const note of notes) warn(`MCP server ${name}: ${note}.`)
      offers.set(server, offersOf(host, server, { scope, resultLimit, warn }))
    },
  })
  sayWhatIsSkipped(roster, warn)
  for (const member of members) if (member.config) member.server = createServer(member.config, portsFor(member))
  const servers = members.flatMap(({ server }) => server ?? [])
  for (const server of servers) server.start()

  const usable = (agent: Host) => servers.filter((server) => !isServerDenied(agent, server))
  const offered = (agent: Host) => usable(agent).flatMap((server) => offers.get(server) ?? [])
  async function ready(): Promise<void> {
    await Promise.all(servers.map(({ settled }) => settled()))
  }
  // A script's first request would wait anyway, and its prompt may be a server's command.
  if (!options.ask) await ready()

  /** The least that it costs: a tool that is loaded adds its schema. */
  function tokensOf({ server }: Member): number {
    const { tools = [], notices = [] } = (server && offers.get(server)) ?? {}
    const listed = tools.map((tool) =>
      tool.server?.alwaysLoad ? [tool.name, tool.description, tool.schema] : tool.name,
    )
    return total([...listed, ...notices.map(({ text }) => text)], tokensIn)
  }

  function equip(agent: Host): Equipment {
    const withResources = () => usable(agent).filter((server) => server.state().hasResources)
    const forResources = resourceTools(withResources, resultLimit)
    return {
      ready,
      deferredTools: () => [
        ...offered(agent).flatMap(({ tools }) => tools),
        ...(withResources().length > 0 ? forResources : []),
      ],
      notices: () => [...offered(agent).flatMap(({ notices }) => notices), ...usable(agent).flatMap(absenceOf)],
    }
  }
  return {
    ...equip(host),
    forChild: equip,
    commands: () => [...(command ? [command] : []), ...offered(host).flatMap(({ commands }) => commands)],
    report: () => mask.value(rowsOf(roster, (member) => ({ ...rowOf(member), tokens: tokensOf(member) }))),
    servers: () => members.map((member) => ({ name: member.name, status: statusOf(member) })),
    async callTool(name, tool, input, signal) {
      const member = members.find((each) => prefixOf(each.name) === prefixOf(name))
      if (!member) throw new Error(`There is no MCP server named "${name}".`)
      if (!member.server) throw new Error(`MCP server ${name} was not started: ${member.off?.reason}.`)
      const { content, isError } = await callTool(member.server, { name: tool, input }, { blobs: host.blobs, signal })
      if (isError) throw new Error(markedText(content))
      return markedText(content)
    },
    close() {
      for (const server of servers) server.close()
    },
  }
}
