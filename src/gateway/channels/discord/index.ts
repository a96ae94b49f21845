/** Discord's REST API, and its events by the gateway's socket. */

import { DiscordAPIError, HTTPError, RateLimitError, REST, type RequestData } from '@discordjs/rest'
import * as z from 'zod/mini'
import type { Adapter, Outgoing, Place } from '../../../core/channel'
import { clip } from '../../../core/text'
import { digest } from '../../../host/digest'
import { checked } from '../../checked'
import { failuresOf, isRefusal } from '../common/failures'
import { download, refuseUnsendable } from '../common/files'
import * as option from '../common/options'
import { incomingOf, senderOf } from './incoming'
import { fits, rendered } from './render'
import { type Dispatch, openSocket } from './socket'

type Interaction = Extract<Dispatch, { t: 'INTERACTION_CREATE' }>['d']

const OPTIONS = z.strictObject({
  token: option.token(/^[\w.-]+$/, 'Give the token from the Bot page of the developer portal'),
  messageContent: z._default(z.boolean(), false),
  apiUrl: option.apiUrl('https://discord.com/api'),
})

const FILE_HOSTS = ['https://cdn.discordapp.com', 'https://media.discordapp.net']
/** A boosted server allows more, and the others refuse for themselves past 10 MiB. */
const LARGEST_FILE = 100 * 2 ** 20
const LONGEST_NONCE = 25
const FLAGS = { noEmbeds: 1 << 2, ephemeral: 1 << 6 }
const COMPONENTS = { row: 1, button: 2 }
const [BUTTON_PRESS, REPLY_FOLLOWS, GREY] = [3, 5, 2]
const NO_MENTIONS = { allowed_mentions: { parse: [] } }

function classify(error: unknown) {
  if (error instanceof RateLimitError) return { message: 'Too many requests.', retryAfterMs: error.retryAfter }
  if (!(error instanceof DiscordAPIError || error instanceof HTTPError)) return undefined
  return { message: `${error.message} (${error.status})`, isPermanent: isRefusal(error.status) }
}

function bodyOf({ text, buttons = [] }: Outgoing) {
  const row = buttons.map(({ label, value }) => ({ type: COMPONENTS.button, style: GREY, label, custom_id: value }))
  const components = row.length > 0 ? [{ type: COMPONENTS.row, components: row }] : []
  return { content: rendered(text), components, flags: FLAGS.noEmbeds, ...NO_MENTIONS }
}

const messagesIn = ({ chat, thread }: Place) => `/channels/${encodeURIComponent(thread ?? chat)}/messages` as const

export const adapter: Adapter = async (host) => {
  const { token, messageContent, apiUrl } = checked(OPTIONS, host.options, 'The Discord channel')
  const { explained, rethrow } = failuresOf('Discord', [token], classify)
  // The outbox does the waiting and the retrying. The sweepers' timers would outlive the adapter.
  const patience = { retries: 0, rejectOnRateLimit: () => true, timeout: 60_000 }
  const rest = new REST({ api: apiUrl, ...patience, hashSweepInterval: 0, handlerSweepInterval: 0 }).setToken(token)
  const origins = [new URL(apiUrl).origin, ...FILE_HOSTS]
  const fetchFile = (address: string, limit: number) => download(address, { origins, limit }).catch(rethrow)
  let me = ''

  async function answer(interaction: Interaction): Promise<void> {
    const user = interaction.member?.user ?? interaction.user
    const { id, type, token: ticket, application_id: application, data } = interaction
    if (type !== BUTTON_PRESS || !user || !data || !('custom_id' in data)) return
    const acknowledgement = { auth: false, body: { type: REPLY_FOLLOWS, data: { flags: FLAGS.ephemeral } } }
    // The press counts, whether or not its presser can be told.
    const [, told] = await Promise.all([
      rest.post(`/interactions/${id}/${ticket}/callback`, acknowledgement).catch(() => {}),
      host.press(senderOf(user), data.custom_id),
    ])
    const reply = { auth: false, body: { content: clip(told, 2000), ...NO_MENTIONS } }
    await rest.patch(`/webhooks/${application}/${ticket}/messages/@original`, reply).catch(() => {})
  }

  async function handle(dispatch: Dispatch): Promise<void> {
    if (dispatch.t === 'READY') me = dispatch.d.user.id
    if (dispatch.t === 'INTERACTION_CREATE') await answer(dispatch.d)
    const incoming = dispatch.t === 'MESSAGE_CREATE' && incomingOf(dispatch.d, me, fetchFile)
    if (incoming) await host.receive(incoming)
  }

  /** Discord answers a repeated nonce with the message that it has. */
  async function post(place: Place, key: string, fields: object, files: RequestData['files'] = []): Promise<string> {
    const body = { ...fields, nonce: digest(key).slice(0, LONGEST_NONCE), enforce_nonce: true }
    return ((await rest.post(messagesIn(place), { body, files })) as { id: string }).id
  }

  async function upload(place: Place, { key, name, bytes }: { key: string; name: string; bytes: Uint8Array }) {
    refuseUnsendable({ name, bytes }, LARGEST_FILE)
    return post(place, key, NO_MENTIONS, [{ name, data: bytes }])
  }

  const listener = { handle, beat: () => host.beat(), fail: (error: unknown) => host.fail(explained(error)) }
  return {
    fits,
    paceMs: () => 1500,
    send: (place, message) => post(place, message.key, bodyOf(message)).catch(rethrow),
    async edit(place, id, message) {
      await rest.patch(`${messagesIn(place)}/${id}`, { body: bodyOf(message) }).catch(rethrow)
    },
    sendFile: (place, file) => upload(place, file).catch(rethrow),
    stop: await openSocket({ token, rest, messageContent, ...listener }).catch(rethrow),
  }
}
