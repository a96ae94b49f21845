/** WebFetch, and WebSearch where something can carry it out. */
import type { ExtensionInfo } from '../../../core/extension'
import type { Access } from '../../../extensions/web/download'
import { webFetch } from '../../../extensions/web/fetch-tool'
import { type Engine, webSearch } from '../../../extensions/web/search-tool'
import { decide } from '../../../permissions/decide'
import { allowsByName } from '../../../permissions/named'
import type { Equipment, Extension, Host, Site } from '../ports'
import { BRAVE_KEY, configuredEndpoints, endpointEngine } from './endpoints'
import { providerEngine } from './provider'

const accessOf = ({ gate, env }: Host): Access => ({
  judge: ({ href, hostname }) =>
    decide(gate.policy(), { tool: 'WebFetch', input: { url: href }, effects: [{ kind: 'net', host: hostname }] }),
  isNamed: (name) => allowsByName(gate.policy(), name),
  async proxyFor(url) {
    const name = (await import('../../../providers/proxy')).proxyVariable(url, env)
    return name && env[name]?.replace(/^(?!\w+:\/\/)/, 'http://')
  },
})

export async function openWeb(host: Host): Promise<Extension> {
  if (host.options.bare && !host.options.keepsTools) return {}
  const configured = configuredEndpoints(host)
  for (const { info } of configured) if (info.status === 'fail') host.warn(`${info.source}: ${info.detail}.`)
  if (host.store.current.get('webSearch.braveUrl')) host.lineup.models.keyring.use([BRAVE_KEY])
  const endpoint = configured.find((each) => each.endpoint)?.endpoint
  const available = () => providerEngine(host) ?? (endpoint && endpointEngine(endpoint))

  function engine(): Engine {
    const found = available()
    if (!found) throw new Error('This model has no web search, and no search endpoint is configured.')
    return found
  }

  const searching = webSearch(engine)
  const toolsOf = (agent: Host): Equipment => {
    const fetching = webFetch(accessOf(agent))
    return { deferredTools: () => (available() ? [fetching, searching] : [fetching]) }
  }
  return {
    ...toolsOf(host),
    forChild: toolsOf,
    report: () => configured.map(({ info }) => info),
  }
}

export async function inspectWeb(site: Site): Promise<ExtensionInfo[]> {
  return configuredEndpoints(site).map(({ info }) => info)
}
