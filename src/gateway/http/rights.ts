/** What `authorize` means for a request. */
import { authorize, type Principal, type Roster, type Ruling, type Scope } from '../access'
import type { Gateway } from '../ports'
import { Refusal } from './refusal'

export const ruling = (roster: Roster, who: Principal, to: Scope): Ruling =>
  authorize(roster, who, to === 'approve' ? { to, approvers: [] } : { to })

export const isAdmin = (roster: Roster, who: Principal): boolean => ruling(roster, who, 'admin').isAllowed

/** Throws unless they may. Returns whether they count as the owner. */
export function demand(roster: Roster, who: Principal, scope: Scope): boolean {
  const found = ruling(roster, who, scope)
  if (found.isAllowed) return found.isOwner
  throw new Refusal(403, found.why)
}

/** Below admin, only what such a token began: not the owner's sessions, people's chats or the runs of jobs. */
export function mayEnter(gateway: Gateway, who: Principal, session: string): boolean {
  return isAdmin(gateway, who) || isOpenToTokens(gateway, session)
}

export function isOpenToTokens(gateway: Gateway, session: string): boolean {
  const { isOwners = true, purpose, replyTo } = gateway.conversations.get(session) ?? {}
  return !isOwners && !purpose && !replyTo
}

export function demandEntry(gateway: Gateway, who: Principal, session: string): void {
  if (!mayEnter(gateway, who, session)) throw new Refusal(403, 'That session needs a token with the scope admin.')
}
