/** Opens every kind of extension, and joins them to one another. */
import type { ExtensionInfo } from '../../core/extension'
import { openSubagents } from '../agents'
import { inspectKinds, openKinds } from '../agents/kinds'
import { inspectWorkflows, openWorkflows } from '../agents/workflows'
import type { SlashCommand } from '../slash/command'
import { openTeams } from '../teams'
import { openGoal } from './goal'
import { inspectHooks, openHooks, type SessionHooks } from './hooks'
import { openLoops } from './loops'
import { inspectLanguageServers, openLanguageServers } from './lsp'
import { inspectMcp, openMcp, type SessionMcp } from './mcp'
import { openMonitor } from './monitor'
import { type Plugins, pluginExtension } from './plugins'
import type { Extension, Host, Site } from './ports'
import { inspectSkills, openSkills } from './skills'
import { inspectStyles, openStyles } from './styles'
import { inspectWeb, openWeb } from './web'

export interface Extensions {
  all: readonly Extension[]
  hooks: SessionHooks
  mcp: SessionMcp
  commands(): SlashCommand[]
  report(): Promise<ExtensionInfo[]>
  close(): void
}

export async function openExtensions(host: Host, plugins: Plugins): Promise<Extensions> {
  const [hooks, mcp, ...others] = await Promise.all([
    openHooks(host),
    openMcp(host),
    openGoal(host),
    openMonitor(host),
    openLoops(host),
    openSkills(host),
    openStyles(host),
    openLanguageServers(host),
    openWeb(host),
    openKinds(host),
    openTeams(host),
    openSubagents(host),
    openWorkflows(host),
  ])
  const all = [pluginExtension(host, plugins), hooks, mcp, ...others]
  return {
    all,
    hooks,
    mcp,
    commands: () => all.flatMap(({ commands }) => commands?.() ?? []),
    report: async () => (await Promise.all(all.map(({ report }) => report?.() ?? []))).flat(),
    close() {
      for (const { close } of all) close?.()
    },
  }
}

/** Without a session. Nothing is started. */
export async function inspectExtensions(site: Site): Promise<ExtensionInfo[]> {
  const kinds = [
    inspectHooks,
    inspectMcp,
    inspectSkills,
    inspectStyles,
    inspectLanguageServers,
    inspectWeb,
    inspectKinds,
    inspectWorkflows,
  ]
  return (await Promise.all(kinds.map((inspect) => inspect(site)))).flat()
}
