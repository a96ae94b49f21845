/** What `authorize` means for a request. */
import { authorize, type Principal, type Roster, type Ruling, type Scope } from '../access'
import type { Gateway } from '../ports'
import { Refusal } from './refusal'

export const ruling = (roster: Roster, who: Principal, to: Scope): Ruling =>
  authorize(roster, who, to === 'approve' ? { to, approvers: [] } : { to })

/** Throws unless they may. Returns whether they count as the owner. */
export function demand(roster: Roster, who: Principal, scope: Scope): boolean {
  const found = ruling(roster, who, scope)
  if (found.isAllowed) return found.isOwner
  throw new Refusal(403, found.why)
}

/** A session that the gateway did not begin is the owner's. */
export const mayEnter = (gateway: Gateway, who: Principal, session: string): boolean =>
  ruling(gateway, who, 'admin').isAllowed || gateway.conversations.get(session)?.isOwners === false

export function demandEntry(gateway: Gateway, who: Principal, session: string): void {
  if (!mayEnter(gateway, who, session))
    throw new Refusal(403, "The owner's sessions need a token with the scope admin.")
}
