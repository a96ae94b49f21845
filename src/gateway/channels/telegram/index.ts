/** Telegram's Bot API, by long polling. */

import { Api, GrammyError, HttpError, InputFile } from 'grammy'
import type { CallbackQuery, Update } from 'grammy/types'
import * as z from 'zod/mini'
import type { Adapter, Outgoing, Place } from '../../../core/channel'
import { messageOf } from '../../../core/errors'
import { clip } from '../../../core/text'
import { checked } from '../../checked'
import { failuresOf, isRefusal } from '../common/failures'
import { download, refuseUnsendable } from '../common/files'
import * as option from '../common/options'
import { spacing } from '../common/spacing'
import { incomingOf, senderOf } from './incoming'
import { poll } from './polling'
import { asHtml, asPlain, fits, type Rendering } from './render'

const OPTIONS = z.strictObject({
  token: option.token(/^\d+:[\w-]+$/, 'Give the token from BotFather, which is a number, a colon and letters'),
  apiUrl: option.apiUrl('https://api.telegram.org'),
})

const LARGEST_PHOTO = 10_000_000
const LARGEST_FILE = 50_000_000
const LONGEST_ANSWER = 200
/** 30 a second, over all chats. */
const GAP_MS = 35

function classify(error: unknown) {
  if (error instanceof HttpError) return { message: `${error.message} ${messageOf(error.error)}` }
  if (!(error instanceof GrammyError)) return undefined
  const { error_code: code, description, parameters } = error
  const cause = code === 409 ? ' Another program is using this bot. Stop it, or give each its own bot.' : ''
  return {
    message: `${description} (${code}).${cause}`,
    isPermanent: isRefusal(code),
    retryAfterMs: parameters.retry_after && parameters.retry_after * 1000,
  }
}

const says = (error: unknown, words: RegExp) =>
  error instanceof GrammyError && error.error_code === 400 && words.test(error.description)

const addressOf = ({ chat, thread }: Place) => ({ chat_id: chat, ...(thread && { message_thread_id: Number(thread) }) })

const trimmingsOf = ({ buttons = [] }: Outgoing) => ({
  link_preview_options: { is_disabled: true },
  ...(buttons.length > 0 && {
    reply_markup: { inline_keyboard: [buttons.map(({ label, value }) => ({ text: label, callback_data: value }))] },
  }),
})

export const adapter: Adapter = async (host) => {
  const { token, apiUrl } = checked(OPTIONS, host.options, 'The Telegram channel')
  const { explained, rethrow } = failuresOf('Telegram', [token.slice(token.indexOf(':') + 1)], classify)
  const api = new Api(token, { apiRoot: apiUrl, timeoutSeconds: 60 })
  const me = await api.getMe().catch(rethrow)
  await api.deleteWebhook().catch(rethrow)

  async function fetchFile(id: string, limit: number): Promise<Uint8Array> {
    const { file_path } = await api.getFile(id)
    return download(`${apiUrl}/file/bot${token}/${file_path}`, { origins: [new URL(apiUrl).origin], limit })
  }

  async function answer({ id, from, data = '' }: CallbackQuery): Promise<void> {
    const text = clip(await host.press(senderOf(from), data), LONGEST_ANSWER)
    // The press has counted. One that waited through a restart is too old to be answered.
    await api.answerCallbackQuery(id, { text }).catch(() => {})
  }

  async function handle(updates: Update[]): Promise<void> {
    // Buttons first, since a message may wait for its files.
    await Promise.all(updates.map(({ callback_query: query }) => query && answer(query)))
    for (const { message } of updates) {
      const incoming = message && incomingOf(message, me, (id, limit) => fetchFile(id, limit).catch(rethrow))
      if (incoming) await host.receive(incoming)
    }
  }

  const stopping = new AbortController()
  const { signal } = stopping
  poll(api, { signal, handle, beat: () => host.beat() }).catch((error) => signal.aborted || host.fail(explained(error)))

  const turn = spacing(GAP_MS)
  async function write<Result>({ text }: Outgoing, call: (rendering: Rendering) => Promise<Result>): Promise<Result> {
    await turn()
    return call(asHtml(text)).catch((error) => (says(error, /entit/i) ? call(asPlain(text)) : Promise.reject(error)))
  }

  async function upload(place: Place, { name, bytes }: { name: string; bytes: Uint8Array }) {
    refuseUnsendable({ name, bytes }, LARGEST_FILE)
    await turn()
    // grammY writes the name into a header as it is.
    const file = () => new InputFile(bytes, name.replace(/[\s;"\\]/g, '_'))
    const asDocument = () => api.raw.sendDocument({ ...addressOf(place), document: file() })
    if (!/\.(png|jpe?g|webp)$/i.test(name) || bytes.length > LARGEST_PHOTO) return asDocument()
    return api.raw
      .sendPhoto({ ...addressOf(place), photo: file() })
      .catch((error) => (says(error, /photo|image/i) ? asDocument() : Promise.reject(error)))
  }

  return {
    fits,
    paceMs: ({ chat }) => (chat.startsWith('-') ? 3000 : 1000),
    async send(place, message) {
      const fields = { ...addressOf(place), ...trimmingsOf(message) }
      const sent = await write(message, (rendering) => api.raw.sendMessage({ ...fields, ...rendering })).catch(rethrow)
      return String(sent.message_id)
    },
    async edit({ chat }, id, message) {
      const fields = { chat_id: chat, message_id: Number(id), ...trimmingsOf(message) }
      await write(message, (rendering) => api.raw.editMessageText({ ...fields, ...rendering })).catch(
        (error) => says(error, /not modified/) || rethrow(error),
      )
    },
    sendFile: async (place, file) => String((await upload(place, file).catch(rethrow)).message_id),
    stop: () => stopping.abort(),
  }
}
