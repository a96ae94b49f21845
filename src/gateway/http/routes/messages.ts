/** Starting sessions, and writing to them. A message is on disk before its sender is answered. */

import { existsSync } from 'node:fs'
import { UserError } from '../../../core/errors'
import { type Principal, principalName } from '../../access'
import { noteSpeaker } from '../../channels/chats'
import { MAIN_AGENT } from '../../configuration'
import type { Mail } from '../../inbox'
import { workspaceOf } from '../../outfit'
import type { Gateway } from '../../ports'
import { type Route, route } from '../../route'
import { type Located, locate, sessionView } from '../directory'
import { discreetMessage } from '../discretion'
import { Refusal } from '../refusal'
import { demand, demandEntry, isAdmin } from '../rights'
import { Created, Done, Message, NewMessage, NewSession } from '../shapes'
import { messageView } from '../views'

/** One client's keys are nothing to another. */
const keyOf = (who: Principal, key: string | undefined) => key && JSON.stringify(['api', principalName(who), key])

export function messageRoutes(gateway: Gateway, changed: (session: string) => void): Route[] {
  const { store, inbox, conversations, pool } = gateway
  const viewFor = (who: Principal, mail: Mail) => (isAdmin(gateway, who) ? messageView(mail) : discreetMessage(mail))

  function accept(who: Principal, session: string, { text, key }: NewMessage): Mail {
    demandEntry(gateway, who, session)
    const origin = demand(gateway, who, 'chat') ? 'owner' : 'stranger'
    const whole = text.toWellFormed()
    const mail = inbox.accept({ session, origin, text: whole, key: keyOf(who, key) })
    if (mail.session !== session || mail.text !== whole)
      throw new Refusal(409, 'That key was used for another message.')
    noteSpeaker(store, session, who)
    return mail
  }

  /** A terminal's session carries on in its own folder. */
  function adopt({ id, stored }: Located): void {
    if (conversations.get(id)) return
    const cwd = stored?.cwd
    if (!cwd) throw new UserError(stored?.problem ?? 'The log of that session does not name its folder.')
    if (!existsSync(cwd))
      throw new UserError(`That session's folder, ${cwd}, is gone. If it has moved, see: latigo sessions adopt`)
    conversations.begin({ session: id, agent: MAIN_AGENT, cwd, isOwners: true, purpose: { kind: 'terminal' } })
  }

  return [
    route({
      method: 'POST',
      path: '/sessions',
      summary: 'Start a session, with a first message or without',
      needs: 'chat',
      body: NewSession,
      reply: Created,
      status: 201,
      async handle({ who, body: { agent = MAIN_AGENT, message } }) {
        const [key, cwd] = [keyOf(who, message?.key), workspaceOf(gateway, agent)]
        const { id, mail } = store.atomically(() => {
          const earlier = key ? inbox.find(key) : undefined
          const { session } = earlier ?? conversations.begin({ agent, cwd, isOwners: demand(gateway, who, 'chat') })
          return { id: session, mail: message && accept(who, session, message) }
        })
        changed(id)
        const found = await locate(gateway, who, id)
        return found && { ...sessionView(gateway, found), message: mail ? viewFor(who, mail) : null }
      },
    }),
    route({
      method: 'POST',
      path: '/sessions/:id/messages',
      summary: 'Send a message. During a turn, it steers',
      needs: 'chat',
      body: NewMessage,
      reply: Message,
      status: 202,
      async handle({ who, params: { id = '' }, body }) {
        if (conversations.get(id)) return viewFor(who, accept(who, id, body))
        const found = await locate(gateway, who, id)
        if (!found) return undefined
        return store.atomically(() => {
          adopt(found)
          return viewFor(who, accept(who, id, body))
        })
      },
    }),
    route({
      method: 'GET',
      path: '/messages/:id',
      summary: "Get a message's state, and its result once it is done",
      needs: 'read',
      reply: Message,
      handle({ who, params: { id = '' } }) {
        const mail = inbox.get(id)
        if (mail) demandEntry(gateway, who, mail.session)
        return mail && viewFor(who, mail)
      },
    }),
    route({
      method: 'POST',
      path: '/sessions/:id/interrupt',
      summary: 'Stop the turn that is running',
      needs: 'chat',
      reply: Done,
      async handle({ who, params }) {
        const found = await locate(gateway, who, params.id)
        if (found) await pool.interrupt(found.id)
        return found && {}
      },
    }),
  ]
}
