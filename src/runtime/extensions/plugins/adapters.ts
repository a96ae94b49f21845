/** The chat adapters that plugins supply. They run inside the gateway, so no project has a say, not even a trusted one. */
import type { ExtensionOptions } from '../../options'
import { currentState } from './desk'
import { resolvePlugins } from './resolve'

/** Each module's path, by its service. */
export async function adapterFiles(
  options: ExtensionOptions & { bare: boolean },
  warn: (message: string) => void,
): Promise<Map<string, string>> {
  const settingSources = (options.settingSources ?? ['user']).filter((source) => source === 'user')
  const state = await currentState({ request: { ...options, settingSources }, warn })
  const { ready, failed } = resolvePlugins(state, options.pluginDirs ?? [], !options.bare)
  for (const { id, reason } of failed) warn(`Plugin ${id} is not loaded. ${reason}`)
  return new Map(ready.flatMap(({ contents }) => contents.adapters))
}
