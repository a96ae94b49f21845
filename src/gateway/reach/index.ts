/** What each conversation can reach. There are three rings, each within the last: any agent, a shared one, a visitor. */

import { isInside } from '../../core/text'
import { realPath } from '../../host/paths'
import type { SessionOptions } from '../../runtime'
import { withGuard } from '../additions'
import { agentNamed } from '../configuration'
import { gatewayPath } from '../database'
import type { Gateway, Part } from '../ports'
import { isShared } from '../routing'
import { sandboxed } from './shared'
import { forVisitor } from './visitor'
import { openWatches } from './watch'

/** They install what later sessions obey, or act as the gateway's owner. */
const ASKED_COMMANDS = [
  ...['gateway', 'cron', 'board', 'worker', 'config', 'trust', 'plugin', 'plugins', 'mcp'].map(
    (command) => `latigo ${command}`,
  ),
  ...['plugin', 'plugins', 'mcp'].map((command) => `claude ${command}`),
  ...['openclaw skills', 'openclaw plugins', 'clawhub', 'npx clawhub', 'npx skills'],
]

function forAnyAgent({ env }: Gateway, options: SessionOptions): SessionOptions {
  const folder = realPath(gatewayPath(env))
  const permissions = { ask: ASKED_COMMANDS.map((command) => `Bash(${command} *)`) }
  const config = realPath(gatewayPath(env, 'config.json'))
  return withGuard(
    { ...options, imposed: { ...options.imposed, 'The gateway': JSON.stringify({ permissions }) } },
    (_, path) =>
      isInside(folder, path) || path === config
        ? { verdict: 'deny', reason: "the gateway's own files are closed to every agent" }
        : undefined,
  )
}

export async function startReach(gateway: Gateway): Promise<Part> {
  const watches = await openWatches(gateway)
  gateway.outfitters.push(async (given, conversation) => {
    const { agent, isOwners } = conversation
    const options = withGuard(forAnyAgent(gateway, given), (kind, path) =>
      kind === 'read' && watches.isPlanted(path)
        ? { verdict: 'deny', reason: "it appeared during a command that was not the owner's" }
        : undefined,
    )
    if (isOwners && !isShared(gateway, agent)) return options
    const shared = sandboxed(options, agentNamed(gateway.config, agent))
    return isOwners ? shared : forVisitor(gateway, shared, conversation, watches)
  })
  return { tick: () => void gateway.guard(watches.tick), finish: watches.tick }
}
