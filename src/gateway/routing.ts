/** Which agent answers whom, and so which agents others can reach. */
import { othersOn, type Person, type Roster } from './access'
import { type Config, MAIN_AGENT } from './configuration'

/** The route that names the narrowest thing wins: a person, a group, an account, a service. Of equals, the first. */
export function agentFor({ routes }: Config, { service, account, id }: Person, group?: string): string {
  const facts = [
    ['person', id],
    ['group', group],
    ['account', account],
    ['service', service],
  ] as const
  const weight = (route: Config['routes'][number]) => facts.reduce((sum, [key]) => sum * 2 + (route[key] ? 1 : 0), 0)
  const fitting = routes.filter((route) => facts.every(([key, value]) => !route[key] || route[key] === value))
  return fitting.toSorted((a, b) => weight(b) - weight(a))[0]?.agent ?? MAIN_AGENT
}

/** Whether anyone but the owner can get a message to it. */
export function isShared({ config, store }: Roster, agent: string): boolean {
  if (Object.values(config.webhooks).some((hook) => (hook.agent ?? MAIN_AGENT) === agent)) return true
  const routed = config.routes.flatMap(({ person }) => person ?? [])
  return Object.entries(config.channels).some(([account, channel]) => {
    const reaches = (id: string, group?: string) => agentFor(config, { ...channel, account, id }, group) === agent
    // The empty id stands for all whom no route names.
    const anyone = ['', ...routed].filter((id) => !channel.owners.includes(id))
    const inPrivate = [...othersOn(store, account, channel), ...(channel.strangers === 'pair' ? anyone : [])]
    return (
      inPrivate.some((id) => reaches(id)) || channel.groups.some((group) => anyone.some((id) => reaches(id, group)))
    )
  })
}
