/** Finds a service's adapter. None is loaded until an account needs it. */
import type { Adapter } from '../../core/channel'
import { UserError } from '../../core/errors'
import { loadChatAdapters } from '../../runtime'
import type { Gateway } from '../ports'

const BUILT_IN: Record<string, () => Promise<{ adapter: Adapter }>> = {
  discord: () => import('./discord'),
  irc: () => import('./irc'),
  slack: () => import('./slack'),
  telegram: () => import('./telegram'),
}

export async function adapterFor({ base, warn }: Gateway, service: string): Promise<Adapter> {
  const load = Object.hasOwn(BUILT_IN, service) && BUILT_IN[service]
  if (load) return (await load()).adapter
  const files = await (await loadChatAdapters()).adapterFiles(base, warn)
  const file = files.get(service)
  if (!file) {
    const known = new Set([...Object.keys(BUILT_IN), ...files.keys()])
    throw new UserError(`There is no service "${service}". The services are: ${[...known].join(', ')}.`)
  }
  const { adapter } = await import(file)
  if (typeof adapter !== 'function') throw new UserError(`${file} exports no function named adapter.`)
  return adapter
}
