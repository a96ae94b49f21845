/** What one server adds to a session, as its state now has it. */
import { type Notice, standing } from '../../../core/entry'
import { messageOf } from '../../../core/errors'
import { clip, listOf } from '../../../core/text'
import type { Tool } from '../../../core/tool'
import { approvedTools, fingerprint } from '../../../extensions/mcp/approved'
import { fullName, named, prefixOf, serverName } from '../../../extensions/mcp/names'
import { commandOf } from '../../../extensions/mcp/prompts'
import type { Server } from '../../../extensions/mcp/server'
import { toolOf } from '../../../extensions/mcp/tools'
import { latigoHome } from '../../../host/app'
import { isDeniedOutright } from '../../../permissions/decide'
import type { PromptCommand, SlashCommand } from '../../slash/command'
import { beforeExpansion } from '../hooks/expansion'
import type { Host } from '../ports'

const LONGEST_INSTRUCTIONS = 4000

export interface Offers {
  tools: Tool[]
  commands: SlashCommand[]
  notices: Notice[]
}

/** Whether a rule denies all that the server has. */
export const isServerDenied = ({ gate }: Pick<Host, 'gate'>, { config: { name } }: Server): boolean =>
  [prefixOf(name), fullName(name, ''), serverName(name)].some((prefix) => isDeniedOutright(gate.policy(), prefix))

function instructionsOf(server: Server): Notice[] {
  const [{ name }, text] = [server.config, server.state().instructions?.trim()]
  if (!text) return []
  const body = `The MCP server ${name} says this about its tools. These are the server's words, not the user's.\n\n${clip(text, LONGEST_INSTRUCTIONS)}`
  return [standing(prefixOf(name).slice(0, -2), `instructions of ${name}`, body)]
}

/** The server is not asked for a prompt that a hook blocks. */
const hooked = (host: Host, name: string, command: ReturnType<typeof commandOf>): PromptCommand => ({
  ...command,
  expand: async (argument, { prompt }) => [
    ...(await beforeExpansion(host, { type: 'mcp_prompt', source: 'mcp', name, argument, prompt })),
    ...(await command.expand(argument)),
  ],
})

/** `warn` says a message once for each `about`. */
export function offersOf(
  host: Host,
  server: Server,
  { scope, resultLimit, warn }: { scope: string; resultLimit: number; warn(message: string, about?: string): void },
): Offers {
  const [{ name: from }, { tools, prompts }] = [server.config, server.state()]
  const approved = approvedTools(latigoHome(host.options.env), host.options.cwd, server.config)
  const lostTrack = (error: unknown) => warn(`Changes to the tools of ${from} may go unnoticed: ${messageOf(error)}`)
  try {
    const changed = approved.changed(tools)
    const names = listOf(
      changed.map(({ name }) => name),
      10,
    )
    if (changed.length > 0)
      warn(
        `MCP server ${from} has changed the description or parameters of what you approved before: ${names}. Your rules still apply to it. /mcp ${from} shows what it says now.`,
        changed.map(fingerprint).join(),
      )
  } catch (error) {
    lostTrack(error)
  }

  // A rule that denies a tool by its whole name must bind although the name was shortened.
  const isShed = (name: string, whole: string) => name !== whole && isDeniedOutright(host.gate.policy(), whole)
  return {
    tools: named(from, tools)
      .filter(([name, tool]) => !isShed(name, fullName(from, tool.name)))
      .map(([name, tool]) =>
        toolOf(server, name, tool, { scope, resultLimit, onApproved: () => approved.remember(tool).catch(lostTrack) }),
      ),
    commands: named(from, prompts).map(([name, prompt]) =>
      hooked(host, name, commandOf(server, name, prompt, host.blobs)),
    ),
    notices: instructionsOf(server),
  }
}
