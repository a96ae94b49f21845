/** Takes a chat's approvals to someone who can answer them, and says how each was settled. */
import type { Approval } from '../approvals'
import type { Address, Outbox } from '../outbox'
import type { Gateway } from '../ports'
import { speakersIn } from './chats'
import { outcomeOf, questionOf } from './question'

export function postQuestion(outbox: Outbox, approval: Approval, addresses: Address[], from?: string): void {
  const { text, isShown } = questionOf(approval, from)
  for (const [index, address] of addresses.entries())
    outbox.post(`approval/${approval.id}/${index}`, address, { text, ...(isShown && { approval: approval.id }) })
}

/** Rewrites each letter that put the question. The first outcome stands. */
export function postOutcome(outbox: Outbox, id: string, text: string): void {
  for (let index = 0; ; index++) {
    const asked = outbox.get(`approval/${id}/${index}`)
    if (!asked) return
    outbox.post(`${asked.key}/settled`, asked.address, { text, replaces: asked.key })
  }
}

export function relayApprovals({ bus, store, outbox, conversations, pool }: Gateway): void {
  function put(approval: Approval): void {
    const { id, session, approvers, question } = approval
    const { replyTo, agent, purpose } = conversations.get(session) ?? {}
    if (!replyTo || !('account' in replyTo)) return
    const masked = { ...approval, question: pool.peek(session)?.mask.value(question) ?? question }
    const ask = (addresses: Address[], from?: string) => postQuestion(outbox, masked, addresses, from)
    // No service says who is reading, so an approver is in a chat by having written there.
    if (speakersIn(store, session).some((name) => approvers.includes(name))) {
      ask([replyTo])
      return
    }
    const whose = purpose?.group ? `the group ${purpose.group}` : (purpose?.person ?? replyTo.chat)
    ask(conversations.ownersAddresses(), `${whose} on ${replyTo.account}, talking to the agent ${agent}`)
    outbox.post(`waiting/${id}`, replyTo, { text: "The next step needs the owner's approval, and waits for it." })
  }

  bus.listen((news) => {
    if (news.type !== 'approval') return
    if (news.approval.state === 'pending') put(news.approval)
    else postOutcome(outbox, news.approval.id, outcomeOf(news.approval))
  })
}
