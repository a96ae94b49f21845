/** Which agent answers whom, and so which agents others can reach. */
import { othersOn, type Person, type Roster } from './access'
import { listPairings } from './channels/pairing'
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

/** Everyone whom the routes tell apart. The empty id stands for all whom none names. */
export const routedPeople = ({ routes }: Config): string[] => ['', ...routes.flatMap(({ person }) => person ?? [])]

/** Whether a channel or a webhook lets anyone but the owner get a message to it. */
export function isShared({ config, store }: Roster, agent: string): boolean {
  if (Object.values(config.webhooks).some((hook) => (hook.agent ?? MAIN_AGENT) === agent)) return true
  return Object.entries(config.channels).some(([account, channel]) => {
    const reaches = (id: string, group?: string) => agentFor(config, { ...channel, account, id }, group) === agent
    const anyone = routedPeople(config).filter((id) => !channel.owners.includes(id))
    // A request from before pairing was turned off can still be approved, while a session is open.
    const hasRequest = listPairings({ store }).some((each) => each.account === account && each.code)
    const mayPair = channel.strangers === 'pair' || hasRequest
    const inPrivate = [...othersOn(store, account, channel), ...(mayPair ? anyone : [])]
    return (
      inPrivate.some((id) => reaches(id)) || channel.groups.some((group) => anyone.some((id) => reaches(id, group)))
    )
  })
}
