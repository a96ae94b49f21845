/** Which conversation a message belongs to, and how its words reach the model. */

import type { Incoming } from '../../core/channel'
import { escaped } from '../../core/inert'
import { clip } from '../../core/text'
import type { Store } from '../../host/store'
import { authorize, type Person, type Principal, principalName } from '../access'
import type { Conversation } from '../conversations'
import { workspaceOf } from '../outfit'
import type { Gateway } from '../ports'
import { agentFor } from '../routing'
import { addressOf, type ChatAddress } from './account'

export const CHAT = 'chat'

/** A message whose sender has been let in. */
export interface Admitted extends Incoming {
  /** The same whenever the service sends it. */
  key: string
  who: Person & { kind: 'person' }
  isOwner: boolean
  address: ChatAddress
}

function termsOf(gateway: Gateway, { who, group, chat, thread, isOwner }: Admitted) {
  const { service, account, id } = who
  const agent = agentFor(gateway.config, who, group)
  // Routes can give the people in one group different agents.
  const party = group ? { group, agent } : { person: id }
  return {
    key: JSON.stringify([CHAT, service, account, chat, thread || null, party]),
    agent,
    cwd: workspaceOf(gateway, agent),
    isOwners: isOwner && !group,
    replyTo: addressOf(account, { chat, thread }),
    purpose: { kind: CHAT, service, account, ...(group ? { group } : { person: id }) },
  }
}

/** None, if the route or the sender's standing has changed: what was said before was said to someone else. */
export function currentConversation(gateway: Gateway, message: Admitted): Conversation | undefined {
  const { key, agent, cwd, isOwners } = termsOf(gateway, message)
  const found = gateway.conversations.find(key)
  return found?.agent === agent && found.cwd === cwd && found.isOwners === isOwners ? found : undefined
}

export const beginConversation = (gateway: Gateway, message: Admitted): Conversation =>
  gateway.conversations.begin(termsOf(gateway, message))

export const conversationFor = (gateway: Gateway, message: Admitted): Conversation =>
  currentConversation(gateway, message) ?? beginConversation(gateway, message)

/** Or one who is an owner no longer would still get the owner's alerts and approvals. */
export function retireFormerOwners(gateway: Gateway): void {
  const chats = gateway.store.query<Person & { session: string }>(
    `SELECT session, terms ->> '$.purpose.service' AS service, terms ->> '$.purpose.account' AS account,
       terms ->> '$.purpose.person' AS id
     FROM conversations WHERE key IS NOT NULL AND terms ->> 'isOwners' AND terms ->> '$.purpose.kind' = ?`,
    CHAT,
  )
  for (const { session, ...person } of chats)
    if (!authorize(gateway, { kind: 'person', ...person }, { to: 'admin' }).isAllowed)
      gateway.store.query('UPDATE conversations SET key = NULL WHERE session = ?', session)
}

export const noteSpeaker = (store: Store, session: string, who: Principal): void =>
  void store.query('INSERT OR IGNORE INTO speakers VALUES (?, ?)', session, principalName(who))

export const speakersIn = (store: Store, session: string): string[] =>
  store.query<{ person: string }>('SELECT person FROM speakers WHERE session = ?', session).map(({ person }) => person)

export const tokensHeardIn = (store: Store, session: string): string[] =>
  speakersIn(store, session).filter((name) => !name.includes('/'))

/** In a group it is one line of JSON, so neither a name nor a text can add a speaker. */
export const attributed = ({ group, sender, isOwner }: Admitted, text: string): string =>
  group ? escaped(JSON.stringify({ from: clip(sender.name, 80), id: sender.id, isOwner, text })) : text
