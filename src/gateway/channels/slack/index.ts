/** Slack's Web API, and its events by Socket Mode. */

import {
  type Logger,
  LogLevel,
  WebAPIHTTPError,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebClient,
} from '@slack/web-api'
import * as z from 'zod/mini'
import type { Adapter, Outgoing, Place } from '../../../core/channel'
import { checked } from '../../checked'
import { withEntities } from '../common/blocks'
import { failuresOf, isRefusal } from '../common/failures'
import { download, refuseUnsendable } from '../common/files'
import * as option from '../common/options'
import { spacing } from '../common/spacing'
import { incomingOf, type MessageEvent } from './incoming'
import { fits, rendered } from './render'
import { type Envelope, openSocket } from './socket'

const OPTIONS = z.strictObject({
  botToken: option.token(/^xoxb-[\w-]+$/, 'Give the bot token, which starts with xoxb-'),
  appToken: option.token(/^xapp-[\w-]+$/, 'Give the app-level token, which starts with xapp-'),
  apiUrl: option.apiUrl('https://slack.com/api'),
})

const LARGEST_FILE = 1_000_000_000
const REQUEST_MS = 30_000
const UPLOAD_MS = 120_000
/** A name is not worth a late acknowledgement. */
const LOOK_UP_MS = 1000
/** 50 a minute, over the whole workspace. */
const EDIT_GAP_MS = 1200
/** Slack's own troubles, which it reports with the status 200, like refusals. */
const PASSING = /^(internal_error|fatal_error|service_unavailable|request_timeout|rate_?limited|team_added_to_org)$|\W/

interface Press {
  type: string
  user: { id: string; name?: string }
  channel?: { id: string }
  message?: { thread_ts?: string }
  actions?: { value?: string }[]
}

const ignore = () => {}
/** Failures arrive as errors. The libraries' own lines could quote a socket's ticket. */
const silent = (): Logger => ({
  ...{ debug: ignore, info: ignore, warn: ignore, error: ignore, setLevel: ignore, setName: ignore },
  getLevel: () => LogLevel.ERROR,
})

function classify(error: unknown) {
  if (error instanceof WebAPIRateLimitedError) return { retryAfterMs: error.retryAfter * 1000 }
  if (error instanceof WebAPIHTTPError) return { isPermanent: isRefusal(error.statusCode) }
  if (!(error instanceof WebAPIPlatformError)) return undefined
  const { error: code, needed } = error.data as { error: string; needed?: string }
  return { message: needed ? `${code}. The app needs the scope ${needed}.` : code, isPermanent: !PASSING.test(code) }
}

const threadOf = (thread?: string) => (thread ? { thread_ts: thread } : {})

const write = <Result>(message: Outgoing, call: (fields: ReturnType<typeof rendered>) => Promise<Result>) =>
  call(rendered(message, 'rich')).catch((error) =>
    error instanceof WebAPIPlatformError && error.data.error.includes('blocks')
      ? call(rendered(message, 'plain'))
      : Promise.reject(error),
  )

export const adapter: Adapter = async (host) => {
  const { botToken, appToken, apiUrl } = checked(OPTIONS, host.options, 'The Slack channel')
  const { explained, rethrow } = failuresOf('Slack', [botToken, appToken], classify)
  const logger = silent()
  const clientOptions = {
    slackApiUrl: apiUrl,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: REQUEST_MS,
  }
  const web = new WebClient(botToken, { ...clientOptions, logger })
  const directory = new WebClient(botToken, { ...clientOptions, logger, timeout: LOOK_UP_MS })
  const { user_id: me = '' } = await web.auth.test().catch(rethrow)

  const { origin, hostname } = new URL(apiUrl)
  const fileHost = { origins: [origin, `https://files.${hostname}`], headers: { Authorization: `Bearer ${botToken}` } }
  const fetchFile = (address: string, limit: number) => download(address, { ...fileHost, limit }).catch(rethrow)

  /** Promises, so that a person's messages wait for one look-up and stay in order. */
  const names = new Map<string, Promise<string>>()
  function nameOf(user: string): Promise<string> {
    const lookUp = async () => (await directory.users.info({ user })).user?.real_name || user
    const name = names.get(user) ?? lookUp().catch(() => user)
    names.set(user, name)
    return name
  }

  async function hear(event: MessageEvent): Promise<void> {
    const incoming = ['message', 'app_mention'].includes(event.type) && incomingOf(event, me, fetchFile)
    if (!incoming) return
    const { id } = incoming.sender
    await host.receive({
      ...incoming,
      sender: { id, name: incoming.group && !incoming.mentionsBot ? id : await nameOf(id) },
    })
  }

  async function answer({ type, user, channel, message, actions }: Press): Promise<void> {
    const value = actions?.[0]?.value
    if (type !== 'block_actions' || !value || !channel) return
    const text = withEntities(await host.press({ id: user.id, name: user.name ?? user.id }, value))
    // The press has counted, whether or not its presser can be told.
    await web.chat
      .postEphemeral({ channel: channel.id, user: user.id, text, ...threadOf(message?.thread_ts) })
      .catch(ignore)
  }

  async function handle({ type, body, ack }: Envelope): Promise<void> {
    const { event } = body as { event?: MessageEvent }
    if (event) await hear(event)
    // If the socket has gone, Slack sends the event again.
    await ack().catch(ignore)
    if (type === 'interactive') await answer(body as Press)
  }

  /** Not by `filesUploadV2`, which would give the token to whatever address it is sent to. */
  async function upload({ chat, thread }: Place, { name, bytes }: { name: string; bytes: Uint8Array }) {
    refuseUnsendable({ name, bytes }, LARGEST_FILE)
    const slot = await web.files.getUploadURLExternal({ filename: name, length: bytes.length })
    const { upload_url = '', file_id: id = '' } = slot
    const response = await fetch(upload_url, { method: 'POST', body: bytes, signal: AbortSignal.timeout(UPLOAD_MS) })
    if (!response.ok) throw new Error(`The file host answered ${response.status}.`)
    const files: [{ id: string; title: string }] = [{ id, title: name }]
    const shared = { files, channel_id: chat }
    await web.files.completeUploadExternal(thread ? { ...shared, thread_ts: thread } : shared)
    return id
  }

  const listener = { handle, beat: () => host.beat(), fail: (error: unknown) => host.fail(explained(error)) }
  const stop = await openSocket({ appToken, clientOptions, logger, ...listener }).catch(rethrow)
  const turnToEdit = spacing(EDIT_GAP_MS)
  return {
    fits,
    paceMs: () => 1000,
    async send({ chat, thread }, message) {
      const to = { channel: chat, ...threadOf(thread), mrkdwn: false, unfurl_links: false, unfurl_media: false }
      const { ts } = await write(message, (fields) => web.chat.postMessage({ ...to, ...fields })).catch(rethrow)
      return ts ?? rethrow(new Error('It gave the message no id.'))
    },
    async edit({ chat }, ts, message) {
      await turnToEdit()
      await write(message, (fields) => web.chat.update({ channel: chat, ts, ...fields })).catch(rethrow)
    },
    sendFile: (place, file) => upload(place, file).catch(rethrow),
    stop,
  }
}
