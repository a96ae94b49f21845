/** IRC. A private chat is named by its person's identity, and the nick that stands for it is checked before use. */

import type { Client, Line, Privmsg } from 'irc-framework'
import { type Adapter, sendFailure } from '../../../core/channel'
import { messageOf, UserError } from '../../../core/errors'
import { checked } from '../../checked'
import { createQueue, createTally } from '../pace'
import { connect, isRefusal, OPTIONS } from './connection'
import { fits, linesOf, withoutControls } from './text'

/** How long a WHOIS is believed. One for every line would trip a server's flood limit. */
const CHECK_LASTS_MS = 5000
const MOST_NICKS = 10_000
const NICK_CHARACTER = /[\w[\]\\`^{|}-]/.source
const TARGET = /^[^\s\p{Cc},:][^\s\p{Cc},]*$/u

/** The text without its leading "nick:", if it names the bot at all. */
function addressedTo(nick: string, text: string): string | undefined {
  const name = `@?${nick.replace(/[[\]\\^{|}]/g, '\\$&')}(?!${NICK_CHARACTER})`
  if (!new RegExp(`(?<!${NICK_CHARACTER})${name}`, 'i').test(text)) return undefined
  return text.replace(new RegExp(`^\\s*${name}[:,]?\\s*`, 'i'), '')
}

export const adapter: Adapter = async (host) => {
  const options = checked(OPTIONS, host.options, 'The IRC account')
  const { groups = [] } = host
  const unfit = groups.find((group) => !TARGET.test(group) || !/^[#&]/.test(group))
  if (unfit) throw new UserError(`${JSON.stringify(unfit)} is not the name of an IRC channel, such as "#dev".`)
  const isByAccount = options.identity === 'account'
  const [inTurn, notices] = [createQueue(), createTally()]
  /** By identity, the nick that it last wrote from. */
  const nicks = new Map<string, { nick: string; checked: number }>()

  function hear(client: Client, { nick, ident, hostname, target, message, tags, batch }: Privmsg): void {
    // A batch is history that is being played back.
    if (!nick || batch || nick === client.user.nick) return
    const lower = (name: string) => client.caseLower(name)
    const isPrivate = lower(target) === lower(client.user.nick)
    const group = isPrivate ? undefined : (groups.find((each) => lower(each) === lower(target)) ?? target)
    const id = lower(isByAccount ? (tags.account ?? '') : `${nick}!${ident}@${hostname}`)
    if (!id || id === '*') {
      if (isPrivate && notices(nick) === 1 && notices('') <= 5)
        void Promise.allSettled([opening.then(() => paced(`NOTICE ${nick} :Log in to your account first.`))])
      return
    }
    if (isPrivate && nicks.get(id)?.nick !== nick) {
      if (nicks.size >= MOST_NICKS) nicks.clear()
      nicks.set(id, { nick, checked: 0 })
    }
    const text = withoutControls(message)
    const addressed = addressedTo(client.user.nick, text)
    const sender = { id, name: nick }
    const said = {
      id: tags.msgid ?? crypto.randomUUID(),
      text: addressed ?? text,
      mentionsBot: addressed !== undefined,
    }
    // IRC never sends a message again.
    host
      .receive({ ...said, sender, group, chat: group ?? id })
      .catch((error) => host.warn?.(`A message from ${nick} was lost: ${messageOf(error)}`))
  }

  function listen(client: Client): void {
    client.on('pong', host.beat)
    client.on('privmsg', (message) => hear(client, message))
    client.on('action', (message) => hear(client, message))
    client.connection.on('message', ({ command, params: [channel = '', kicked] }) => {
      if (command === 'KICK' && kicked === client.user.nick) host.warn?.(`The bot was kicked from ${channel}.`)
    })
  }

  const opening = connect(options, listen, host.fail)
  const { client, exchange } = await opening

  /** A server's flood limit is on the connection, and not on each chat. */
  function paced(command: string): Promise<Line[]> {
    return inTurn('', (rest) => {
      rest(options.paceMs)
      return exchange(command)
    })
  }

  async function join(channel: string): Promise<void> {
    const refusal = (await paced(`JOIN ${channel}`)).find((line) => isRefusal(line) && isAbout(channel, line))
    if (refusal) host.warn?.(`The bot cannot join ${channel}: ${refusal.params.at(-1)}`)
  }

  const isAbout = (target: string, { params }: Line) => client.caseLower(params[1] ?? '') === client.caseLower(target)

  /** Whoever has the nick now may be someone else. It runs within the line's own turn, so that nothing comes between. */
  async function nickOf(id: string): Promise<string> {
    const known = nicks.get(id) ?? { nick: id.replace(/!.*/, ''), checked: 0 }
    if (Date.now() - known.checked < CHECK_LASTS_MS) return known.nick
    const lines = await exchange(`WHOIS ${known.nick}`)
    const reply = (numeric: string) => lines.find((line) => line.command === numeric && isAbout(known.nick, line))
    const [, nick, user, hostname] = reply('311')?.params ?? []
    const holder = isByAccount ? reply('330')?.params[2] : nick && `${nick}!${user}@${hostname}`
    if (client.caseLower(holder ?? '') !== id) throw new Error(`${id} is not on IRC as ${known.nick} now`)
    nicks.set(id, { nick: known.nick, checked: Date.now() })
    return known.nick
  }

  const say = (chat: string, line: string) =>
    inTurn('', async (rest) => {
      rest(options.paceMs)
      const target = client.network.isChannelName(chat) ? chat : await nickOf(client.caseLower(chat))
      return (await exchange(`PRIVMSG ${target} :${line}`)).find((each) => isRefusal(each) && isAbout(target, each))
    })

  try {
    if (isByAccount && !client.network.cap.isEnabled('account-tag'))
      throw new UserError(
        `${options.host} does not say which account a message is from (account-tag), and a nick proves nothing. To go by nick!user@host, set "identity" to "hostmask".`,
      )
    for (const group of groups) await join(group)
  } catch (error) {
    client.quit()
    throw error
  }

  return {
    fits,
    paceMs: () => 0,
    async send({ chat }, { text }) {
      if (!TARGET.test(chat)) throw sendFailure('that is no name of a channel or a person', { isPermanent: true })
      for (const line of linesOf(text)) {
        const refusal = await say(chat, line)
        if (!refusal) continue
        const known = nicks.get(chat)
        if (known) known.checked = 0
        if (groups.includes(chat)) await join(chat)
        throw new Error(`${refusal.command} ${refusal.params.at(-1)}`)
      }
      // IRC has no ids. The server has answered a PING behind the line, and has not refused it.
      return `accepted ${new Date().toISOString()}`
    },
    stop: () => client.quit(),
  }
}
