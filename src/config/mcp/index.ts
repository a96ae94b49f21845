/** Every MCP server that is declared for a folder, and whether it may start. */
import { isObject, type JsonObject } from '../../core/content'
import type { Env } from '../../core/env'
import { messageOf } from '../../core/errors'
import type { Plugin } from '../../core/extension'
import type { Link } from '../../core/link'
import type { ServerConfig } from '../../core/mcp'
import type { SettingsStore } from '../settings'
import type { SettingsRequest } from '../settings/sources'
import { inProcessEntry, parseEntry, targetOf } from './entry'
import { type Place, placesOf } from './places'
import { prohibition } from './policy'
import { type Contents, readFlag, readPlaces } from './read'

interface Group {
  scope: Place['scope'] | 'flag' | 'plugin'
  file: string
  servers: JsonObject
  repeats?: string[]
  plugin?: Plugin | undefined
}

/** The servers in an agent's definition, which has passed the test of trust already. */
export type Inline = Omit<Group, 'scope'>

interface Off {
  /** `disabled` is by choice or policy, and `failed` is a fault in the entry. */
  status: 'disabled' | 'failed'
  reason: string
  /** The user chose it, and need not be told at each start. */
  isChosen?: true
}

export type Declaration = Pick<Group, 'scope' | 'file'> & { name: string; target: string; notes: string[] } & (
    | { config: ServerConfig; off?: undefined }
    | { config?: undefined; off: Off }
  )

export interface Declarations {
  /** By name. Of two with one name, only the higher is here. */
  servers: Declaration[]
  unreadable: { file: string; problem: string }[]
}

interface Parts {
  options: SettingsRequest & {
    mcpConfigs?: string[] | undefined
    strictMcpConfig?: boolean | undefined
    onlyMcpServers?: readonly string[] | undefined
    bare?: boolean | undefined
    link?: Link | undefined
  }
  env: Env
  store: SettingsStore
  plugins: readonly Plugin[]
}

const UNTRUSTED = 'this folder is not trusted. To trust it, run latigo trust, or pass --trust'

function switchedOff({ scope }: Group, name: string, contents: Contents[], { current }: SettingsStore) {
  const inState = (key: string) =>
    contents.some(({ scope, holder }) => scope === 'local' && [holder[key]].flat().includes(name))
  const isListed = (key: 'enabledMcpjsonServers' | 'disabledMcpjsonServers') =>
    inState(key) || current.list(key).includes(name)
  if (scope !== 'managed' && scope !== 'flag' && inState('disabledMcpServers')) return 'disabledMcpServers names it'
  if (scope !== 'project') return undefined
  if (isListed('disabledMcpjsonServers')) return 'disabledMcpjsonServers names it'
  const isLeftOut = current.get('enableAllProjectMcpServers') === false && !isListed('enabledMcpjsonServers')
  return isLeftOut ? 'enableAllProjectMcpServers is false, and enabledMcpjsonServers does not name it' : undefined
}

/** With `inline`, those alone, under the same policy. */
export function declaredServers({ options, env, store, plugins }: Parts, inline?: Inline): Declarations {
  const isNarrow = options.strictMcpConfig || options.bare
  const contents = readPlaces(placesOf(options).filter(({ scope }) => !isNarrow || scope === 'managed'))
  const managed = contents.filter(({ scope }) => scope === 'managed')
  const groups: Group[] = inline
    ? [{ ...inline, scope: inline.plugin ? 'plugin' : 'user' }]
    : [
        ...(options.strictMcpConfig ? [] : plugins).flatMap((plugin) =>
          plugin.mcpServers.map(({ file, entries }): Group => ({ scope: 'plugin', file, servers: entries, plugin })),
        ),
        ...contents.filter(({ scope }) => scope !== 'managed'),
        ...(options.mcpConfigs ?? []).map((given): Group => ({ scope: 'flag', ...readFlag(given, options.cwd) })),
        ...(isNarrow ? [] : managed),
      ]

  function declare(group: Group, name: string, entry: unknown): Declaration {
    const { scope, file, plugin, repeats = [] } = group
    const known = { name, scope, file, target: targetOf(entry), notes: [] }
    const disabled = (reason: string, isChosen?: true): Declaration => ({
      ...known,
      off: { status: 'disabled', reason, ...(isChosen && { isChosen }) },
    })
    const choice = switchedOff(group, name, contents, store)
    if (choice) return disabled(choice, true)
    // Even a managed file that cannot be read, which must not pass for no policy.
    if (managed[0] && scope !== 'managed') return disabled(`only the servers in ${managed[0].file} may start`)
    if (inline && options.strictMcpConfig) return disabled('--strict-mcp-config is set')
    if (scope === 'project' && !store.isTrusted()) return disabled(UNTRUSTED)
    try {
      const { config, isDisabled, notes } =
        options.link && scope === 'flag' && isObject(entry) && entry.type === 'sdk'
          ? inProcessEntry(name, entry, options.link)
          : parseEntry(name, entry, { CLAUDE_PROJECT_DIR: options.cwd, ...env }, plugin)
      if (isDisabled) return disabled('its entry says "disabled"', true)
      const reason = prohibition(config, store.current)
      const lost = repeats.map((repeat) => `${repeat} of its file, and only the last counts`)
      return reason ? disabled(reason) : { ...known, config, notes: [...notes, ...lost] }
    } catch (error) {
      return { ...known, off: { status: 'failed', reason: messageOf(error) } }
    }
  }

  const byName = new Map<string, Declaration>()
  for (const group of groups)
    for (const [written, entry] of Object.entries(group.servers)) {
      const name = group.plugin ? `plugin:${group.plugin.name}:${written.trim()}` : written.trim()
      if (options.onlyMcpServers?.includes(name) === false) continue
      const declared = declare(group, name, entry)
      // A project's server that may not start must not hide the user's own.
      const isIdle = group.scope === 'project' && declared.off?.status === 'disabled'
      if (!(isIdle && byName.has(name))) byName.set(name, declared)
    }
  const problems = new Map(contents.flatMap(({ file, problem }) => (problem ? [[file, problem] as const] : [])))
  return {
    servers: [...byName.values()].sort((a, b) => (a.name < b.name ? -1 : 1)),
    unreadable: [...problems].map(([file, problem]) => ({ file, problem })),
  }
}
