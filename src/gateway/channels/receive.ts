/** What becomes of a message: it is turned away, obeyed as a command, or stored for an agent. */
import type { ChannelHost, Incoming } from '../../core/channel'
import { messageOf, UserError } from '../../core/errors'
import { isBlank } from '../../core/text'
import { StoreFault } from '../../host/store'
import { authorize, type Ruling } from '../access'
import { markedAsData } from '../automation/marked'
import type { Gateway } from '../ports'
import { type Account, addressOf, isAt } from './account'
import { fetchAttachments } from './attachments'
import { type Admitted, attributed, conversationFor, noteSpeaker } from './chats'
import { commandIn, slashed } from './commands'
import { createQueue, createTally } from './pace'
import { requestPairing } from './pairing'
import { pressed } from './question'
import { split } from './split'

const REFUSALS_PER_MINUTE = 10

/** `accountOf` is asked for later, since the account is built around this. */
export function listenerFor(gateway: Gateway, accountOf: () => Account): Pick<ChannelHost, 'receive' | 'press'> {
  const { store, inbox, outbox, approvals } = gateway
  const inOrder = createQueue()
  const [messages, refusals] = [createTally(), createTally()]
  const personOf = (id: string) => ({
    kind: 'person' as const,
    service: accountOf().service,
    account: accountOf().name,
    id,
  })

  /** Not by the outbox, which a crowd of strangers could fill. */
  async function mention({ chat, thread }: Incoming, text: string): Promise<void> {
    const account = accountOf()
    const place = { chat, thread }
    for (const part of await account.use(async (channel) => [...split(text, (each) => channel.fits(each))]))
      await account.speak(place, (channel) => channel.send(place, { key: crypto.randomUUID(), text: part }))
  }

  function turnAway(message: Incoming, { why, mayPair }: Ruling & { isAllowed: false }): void {
    const { sender, group, chat } = message
    if (refusals(`from ${group ?? sender.id}`) > 1 || refusals('all') > REFUSALS_PER_MINUTE) return
    const place = group ? ` in the group ${JSON.stringify(group)}` : ''
    gateway.warn(`The channel ${accountOf().name} turned away the id ${JSON.stringify(sender.id)}${place}. ${why}`)
    if (group) return
    const pairing = mayPair ? ` ${requestPairing(gateway, { ...personOf(sender.id), name: sender.name, chat })}` : ''
    void gateway.guard(() => mention(message, `${why} Your id is \`${sender.id}\`.${pairing}`))
  }

  async function pass(message: Admitted): Promise<string> {
    const { key, who, isForwarded } = message
    const isOwner = message.isOwner && !isForwarded
    const conversation = conversationFor(gateway, message)
    const { session } = conversation
    const { paths, images, problems } = await fetchAttachments(gateway, accountOf(), conversation, message)
    const notes = [...paths.map((path) => `Attached: ${path}`), ...problems].map((note) => `[${note}]`)
    const command = isOwner && slashed(message.text)
    const said = isForwarded ? markedAsData('a message that was forwarded to you', message.text) : message.text
    const text = [command || attributed(message, said), ...notes].join('\n')
    store.atomically(() => {
      noteSpeaker(store, session, who)
      inbox.accept({ key, session, origin: isOwner ? 'owner' : 'stranger', text, images })
    })
    return problems.join('\n')
  }

  /** Returns what the sender is told at once, if anything. */
  async function act(message: Admitted): Promise<string> {
    const { messagesPerMinute } = accountOf()
    const command = message.isForwarded ? undefined : commandIn(message.text)
    // An owner can always stop the agent.
    const over = command && message.isOwner ? 0 : messages(message.who.id) - Math.ceil(messagesPerMinute)
    if (over === 1)
      return `That is more than ${messagesPerMinute} messages in a minute, so this one and any more are left out. Send them again in a minute.`
    if (over > 1) return ''
    try {
      return await (command ? command(gateway, message) : pass(message))
    } catch (error) {
      // The service must not be told that a message has arrived which was not stored.
      if (error instanceof StoreFault || !(error instanceof UserError)) throw error
      return accountOf().masked(messageOf(error))
    }
  }

  async function take(incoming: Incoming): Promise<void> {
    const { id, chat, sender, group, mentionsBot, text, attachments = [] } = incoming
    if (![id, chat, sender.id].every((each) => each && typeof each === 'string'))
      throw new Error("A message needs an id, a chat and a sender's id, each as a string.")
    if ((group && !mentionsBot) || (isBlank(text) && attachments.length === 0)) return
    const who = personOf(sender.id)
    const ruling = authorize(gateway, who, { to: 'chat', group })
    if (!ruling.isAllowed) return turnAway(incoming, ruling)
    const key = JSON.stringify([who.service, who.account, chat, id])
    if (inbox.find(key) || outbox.get(key)) return
    const address = addressOf(who.account, incoming)
    // Whoever could not be reached is back.
    const held = outbox.heads().find((letter) => letter.due > Date.now() && isAt(letter.address, address))
    if (held) outbox.update(held.key, { due: 0 })
    const admitted = { ...incoming, key, who, isOwner: ruling.isOwner, address }
    // An owner's alerts and approvals need a private chat to go to, even if all that they have sent is a command.
    if (ruling.isOwner && !group) conversationFor(gateway, admitted)
    const answer = await act(admitted)
    if (answer) outbox.post(key, address, { text: answer })
  }

  function reportUntaken(error: unknown): never {
    const { name, masked } = accountOf()
    gateway.warn(`The channel ${name} could not take a message: ${masked(messageOf(error))}`)
    throw error
  }

  return {
    receive: (message) => inOrder(message.chat, () => take(message).catch(reportUntaken)),
    press: async (sender, value) => pressed(approvals, personOf(sender.id), value),
  }
}
