/** Chat channels: joins each account's adapter to the inbox, the outbox and the approvals. */
import { withTools, withWords } from '../additions'
import type { Gateway, Outfitter, Part } from '../ports'
import { type Account, accountOf } from './account'
import { relayApprovals } from './asking'
import { carrierFor } from './carrier'
import chatWords from './chat.md' with { type: 'text' }
import { CHAT, retireFormerOwners } from './chats'
import groupWords from './group.md' with { type: 'text' }
import guestWords from './guest.md' with { type: 'text' }
import { watchTurns } from './live'
import { listPairings } from './pairing'
import { pairingRoutes } from './pairing-routes'
import { listenerFor } from './receive'
import { sendFileTool } from './send-file'
import { settingsOf } from './settings'
import { supervise } from './supervisor'

const chatOutfitter =
  (gateway: Gateway, accounts: ReadonlyMap<string, Account>): Outfitter =>
  async (options, { session, purpose, replyTo, isOwners }) => {
    if (purpose?.kind !== CHAT || !replyTo || !('account' in replyTo)) return options
    const account = accounts.get(replyTo.account)
    const tools = account ? [await sendFileTool(gateway, account, session, replyTo)] : []
    return withWords(withTools(options, { tools }), chatWords, purpose.group ? groupWords : !isOwners && guestWords)
  }

export function startChannels(gateway: Gateway): Part {
  const accounts = new Map<string, Account>()
  for (const [name, channel] of Object.entries(gateway.config.channels)) {
    const settings = settingsOf(name, channel)
    const listener = listenerFor(gateway, () => account)
    const account: Account = accountOf(settings, supervise(gateway, settings, listener))
    accounts.set(name, account)
    gateway.carriers.set(`account ${name}`, carrierFor(gateway, account))
  }
  const all = [...accounts.values()]

  // Strangers, the clock and `latigo gateway pair` all change the list.
  let pairings = JSON.stringify(listPairings(gateway))
  function announcePairings(): void {
    const before = pairings
    pairings = JSON.stringify(listPairings(gateway))
    if (pairings !== before) gateway.bus.tell({ type: 'changed', list: 'pairings' })
  }

  retireFormerOwners(gateway)
  relayApprovals(gateway)
  gateway.outfitters.push(chatOutfitter(gateway, accounts))
  gateway.routes.push(...pairingRoutes(gateway, announcePairings))
  const turns = watchTurns(gateway, accounts)
  return {
    tick() {
      for (const account of all) account.tick()
      turns.tick()
      announcePairings()
    },
    health: () => all.map((account) => account.health()),
    async stop() {
      await Promise.all(all.map((account) => account.stop()))
    },
  }
}
