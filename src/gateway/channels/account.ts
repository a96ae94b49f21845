/** One bot on one service: its connection, and the pace at which it speaks. */
import type { Channel, Place, SendFailure } from '../../core/channel'
import { unlessAborted } from '../../host/abort'
import type { Address } from '../outbox'
import { createQueue } from './pace'
import type { AccountSettings } from './settings'
import type { Supervisor } from './supervisor'

const SEND_MS = 120_000

export type ChatAddress = Extract<Address, { account: string }>

export interface Account extends AccountSettings, Supervisor {
  /** Makes one call to the service when the chat's turn has come. `isWanted` is asked then. */
  speak<Result>(
    place: Place,
    call: (channel: Channel) => Promise<Result>,
    isWanted?: () => boolean,
  ): Promise<Result | undefined>
}

export const addressOf = (account: string, { chat, thread }: Place): ChatAddress => ({
  account,
  chat,
  ...(thread && { thread }),
})

export const isAt = (address: Address, { account, chat, thread }: ChatAddress): boolean =>
  'account' in address && address.account === account && address.chat === chat && address.thread === thread

export function accountOf(settings: AccountSettings, supervisor: Supervisor): Account {
  const inTurn = createQueue()
  const speak: Account['speak'] = (place, call, isWanted = () => true) =>
    inTurn(place.chat, async (rest) => {
      if (!isWanted()) return undefined
      return supervisor.use(async (channel) => {
        rest(channel.paceMs(place))
        try {
          return await unlessAborted(call(channel), AbortSignal.timeout(SEND_MS))
        } catch (error) {
          const { retryAfterMs }: SendFailure = Object(error)
          rest(retryAfterMs ?? 0)
          throw error
        }
      })
    })
  return { ...settings, ...supervisor, speak }
}
