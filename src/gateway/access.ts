/** Who may do what. Every way into the gateway asks `authorize`, and nothing else decides. */
import type { Store } from '../host/store'
import type { ChannelConfig, Config } from './configuration'

/** `id` is the service's own, which its holder cannot change and nobody else can take. */
export interface Person {
  service: string
  account: string
  id: string
}

/** Each includes those before it. */
export const SCOPES = ['read', 'chat', 'approve', 'admin'] as const
export type Scope = (typeof SCOPES)[number]

/** A client's scope comes from its stored credential. */
export type Principal = ({ kind: 'person' } & Person) | { kind: 'client'; name: string; scope: Scope }

export type Action =
  | { to: 'read' | 'admin' }
  /** Without a group, in private. */
  | { to: 'chat'; group?: string | undefined }
  /** `approvers` are those of the question, as `nameOf` spells them. */
  | { to: 'approve'; approvers: readonly string[] }

export type Ruling = { isAllowed: true; isOwner: boolean } | { isAllowed: false; why: string; mayPair?: boolean }

export interface Roster {
  config: Config
  store: Store
}

export const nameOf = ({ service, account, id }: Person): string => `${service}/${account}/${id}`

/** A person's has slashes, and a token's has none. */
export const principalName = (who: Principal): string => (who.kind === 'person' ? nameOf(who) : who.name)

export const approversOf = (config: Config): string[] =>
  Object.entries(config.channels).flatMap(([account, { service, owners, approvers }]) =>
    [...owners, ...approvers].map((id) => nameOf({ service, account, id })),
  )

/** Everyone but the owner who may write to this account in private. */
export const othersOn = (
  store: Store,
  account: string,
  { service, owners, approvers, allow }: ChannelConfig,
): string[] =>
  store
    .query<Person>('SELECT id FROM pairings WHERE service = ? AND account = ? AND code IS NULL', service, account)
    .map(({ id }) => id)
    .concat(approvers, allow)
    .filter((id) => !owners.includes(id))

export function authorize({ config, store }: Roster, who: Principal, action: Action): Ruling {
  const onlyIf = (isAllowed: boolean, isOwner: boolean, why: string): Ruling =>
    isAllowed ? { isAllowed, isOwner } : { isAllowed, why }
  if (who.kind === 'client') {
    const reaches = SCOPES.indexOf(who.scope) >= SCOPES.indexOf(action.to)
    return onlyIf(reaches, who.scope === 'admin', `This token has the scope ${who.scope}, and that needs ${action.to}.`)
  }
  const channel = config.channels[who.account]
  if (channel?.service !== who.service) return { isAllowed: false, why: 'That account is not set up.' }
  const isOwner = channel.owners.includes(who.id)
  if (action.to === 'approve') {
    // One who has been removed since the question was put has no say either.
    const isApprover = [action.approvers, approversOf(config)].every((names) => names.includes(nameOf(who)))
    return onlyIf(isApprover, isOwner, 'Only an approver can answer that.')
  }
  if (action.to !== 'chat') return onlyIf(isOwner, isOwner, 'Only the owner can do that.')
  if (action.group) return onlyIf(channel.groups.includes(action.group), isOwner, 'This group is not on the list.')
  if (isOwner || othersOn(store, who.account, channel).includes(who.id)) return { isAllowed: true, isOwner }
  return { isAllowed: false, why: 'This agent talks only to people it knows.', mayPair: channel.strangers === 'pair' }
}
