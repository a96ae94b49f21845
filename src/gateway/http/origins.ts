/** The names that the gateway answers to. Any web page can reach loopback, and can point a name of its own at it. */
import { oneLine } from '../../core/text'
import type { Config } from '../configuration'
import { Refusal } from './refusal'

export interface Site {
  /** Where this machine reaches it. */
  address: string
  /** Where a browser does. */
  page: string
  port: number
  isLoopback: boolean
  /** Throws for a request to another name, or from another site's page. */
  admit(headers: Headers): void
}

const LOOPBACK = ['127.0.0.1', 'localhost', '::1']
const EVERYWHERE = ['0.0.0.0', '::']

export function siteOf({ host, origins }: Config, port: number): Site {
  const originAt = (name: string) => new URL(`http://${name.includes(':') ? `[${name}]` : name}:${port}`).origin
  const address = originAt(EVERYWHERE.includes(host) ? '127.0.0.1' : host)
  const allowed = [address, ...LOOPBACK.map(originAt), ...origins]
  const hosts = allowed.map((origin) => new URL(origin).host)
  const refuse = (header: string, value: string) =>
    new Refusal(403, `The ${header} "${oneLine(value, 100)}" is not among "origins" in the gateway's config.json.`)
  return {
    address,
    port,
    page: origins[0] ?? address,
    isLoopback: LOOPBACK.includes(host) || host.startsWith('127.'),
    admit(headers) {
      const [name, origin] = [headers.get('host') ?? '', headers.get('origin')]
      if (!hosts.includes(name.toLowerCase())) throw refuse('Host', name)
      if (origin !== null && !allowed.includes(origin)) throw refuse('Origin', origin)
    },
  }
}
