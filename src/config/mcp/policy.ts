/** `allowedMcpServers` and `deniedMcpServers`. */
import { isDeepStrictEqual } from 'node:util'
import { isObject, type JsonObject } from '../../core/content'
import type { ServerConfig } from '../../core/mcp'
import { matchesWildcard } from '../../core/wildcard'
import type { Settings } from '../settings'

type Purpose = 'allow' | 'deny'

/**
 * Part by part, so that a star in the host cannot be satisfied by a path. Without a path, any will do. Without a port,
 * it allows only the usual one, and denies them all.
 */
function matchesUrl(pattern: string, url: string, purpose: Purpose): boolean {
  const [, scheme = '*', host = '', path = '*'] = /^(?:([^:/]+):\/\/)?([^/]*)(\/.*)?$/s.exec(pattern.trim()) ?? []
  const { protocol, hostname, port, pathname, search } = new URL(url)
  const bare = hostname.replace(/\.$/, '')
  const hosts = [
    `${bare}:${port || (protocol.endsWith('s:') ? 443 : 80)}`,
    ...(!port || purpose === 'deny' ? [bare] : []),
  ]
  return (
    matchesWildcard(scheme.toLowerCase(), protocol.slice(0, -1)) &&
    hosts.some((each) => matchesWildcard(host.toLowerCase(), each)) &&
    (matchesWildcard(path, pathname) || matchesWildcard(path, pathname + search))
  )
}

const matchesAddress = ({ serverCommand, serverUrl }: JsonObject, { address }: ServerConfig, purpose: Purpose) =>
  address.type === 'stdio'
    ? isDeepStrictEqual(serverCommand, [address.command, ...address.args])
    : 'url' in address && typeof serverUrl === 'string' && matchesUrl(serverUrl, address.url, purpose)

/** Why the settings forbid the server, if they do. */
export function prohibition(config: ServerConfig, settings: Settings): string | undefined {
  const isNamed = ({ serverName }: JsonObject) => serverName === config.name
  const denial = settings
    .all('deniedMcpServers')
    .find(({ value }) => isNamed(value) || matchesAddress(value, config, 'deny'))
  if (denial) return `deniedMcpServers in ${denial.source.file} forbids it`

  const isManagedOnly = settings.get('allowManagedMcpServersOnly')
  const lists = settings.all('allowedMcpServers').filter(({ source }) => !isManagedOnly || source.layer === 'managed')
  const matchers = lists.flatMap(({ value }) => value).filter(isObject)
  // Anyone can give a server an allowed name, so a name counts only where no address of its kind is listed.
  const byAddress = matchers.filter((each) =>
    config.address.type === 'stdio' ? each.serverCommand : 'url' in config.address && each.serverUrl,
  )
  const isAllowed =
    byAddress.length > 0 ? byAddress.some((each) => matchesAddress(each, config, 'allow')) : matchers.some(isNamed)
  const last = lists.at(-1)
  return last && !isAllowed ? `allowedMcpServers in ${last.source.file} does not include it` : undefined
}
