/** Plugins' way into a session. With none turned on, nothing more is loaded. */
import type { ExtensionInfo, Plugin } from '../../../core/extension'
import type { Extension, Host, Site } from '../ports'

export interface Plugins {
  enabled: Plugin[]
  report: ExtensionInfo[]
  /** The values of sensitive options, each with a name for its mask. */
  secrets: { owner: string; value: string }[]
}

/** Ahead of everything else, since plugins bring settings too. */
export async function loadPlugins(site: Omit<Site, 'plugins' | 'env'>): Promise<Plugins> {
  const { options, store } = site
  const hasAny = options.pluginDirs?.length || (!options.bare && store.current.list('enabledPlugins').includes(true))
  return hasAny ? (await import('./load')).load(site) : { enabled: [], report: [], secrets: [] }
}

export function pluginExtension(host: Host, { report, secrets }: Plugins): Extension {
  for (const { owner, value } of secrets) host.lineup.models.keyring.hold(owner, value)
  return {
    report: () => report,
    commands: () => [
      {
        names: ['plugin', 'plugins'],
        summary: 'list, install, enable and disable plugins',
        argument: '[action]',
        needsUser: true,
        answer: async (argument, signal) => (await import('./slash')).answer(host, report, argument, signal),
      },
    ],
  }
}
