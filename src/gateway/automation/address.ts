/** Where a run's answer goes, as the owner writes it. */
import { UserError } from '../../core/errors'
import { oneLine } from '../../core/text'
import type { Address } from '../outbox'

export function addressFrom({ channels }: { channels: object }, written: string | undefined): Address | undefined {
  if (written === undefined) return undefined
  if (/^https?:/i.test(written)) {
    const url = URL.parse(written)
    if (!url) throw new UserError('The address to deliver to is not a valid URL.')
    if (url.username || url.password) throw new UserError('The URL to deliver to must hold no name or password.')
    return { webhook: url.href }
  }
  const [, account = '', chat] = /^([^:]+):(\S+)$/.exec(written) ?? []
  if (chat && Object.hasOwn(channels, account)) return { account, chat }
  const accounts = Object.keys(channels).join(', ') || 'none'
  throw new UserError(
    `Cannot deliver to "${oneLine(written, 60)}". Write an http or https URL, or ACCOUNT:CHAT. The accounts are: ${accounts}.`,
  )
}
