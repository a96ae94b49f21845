/** Keeps a Socket Mode connection open. */
import { subscribe, unsubscribe } from 'node:diagnostics_channel'
import { SocketModeClient } from '@slack/socket-mode'
import type { Logger, WebClientOptions } from '@slack/web-api'
import { spacing } from '../common/spacing'

/** The library pings, but reports the answers only here, among those of every other socket. */
const PONGS = 'undici:websocket:pong'
const PONG_TIMEOUT_MS = 15_000
const RECONNECT_GAP_MS = 1000

export interface Envelope {
  type: string
  body: unknown
  ack(): Promise<void>
}

interface Settings {
  appToken: string
  clientOptions: WebClientOptions
  logger: Logger
  handle(envelope: Envelope): Promise<void>
  beat(): void
  fail(error: unknown): void
}

/** Resolves to what closes it. */
export async function openSocket({ handle, beat, fail, ...options }: Settings): Promise<() => void> {
  // Its own reconnecting tries a refused token for ever, and tells nobody when it gives up.
  const client = new SocketModeClient({ ...options, autoReconnectEnabled: false, clientPingTimeout: PONG_TIMEOUT_MS })
  const turn = spacing(RECONNECT_GAP_MS)
  let address = ''
  let isClosed = false

  async function connect(): Promise<void> {
    await turn()
    if (isClosed) return
    await client.start().catch((error) => Promise.reject(error ?? new Error('The socket closed before its greeting.')))
    client.once('disconnected', () => connect().catch((error) => isClosed || fail(error)))
  }

  client.on('authenticated', ({ url }: { url: string }) => {
    address = new URL(url).href
  })
  client.on('connected', beat)
  client.on('slack_event', (envelope: Envelope) => handle(envelope).catch(fail))
  await connect()
  const onPong = (pong: unknown) => (pong as { websocket: WebSocket }).websocket.url === address && beat()
  subscribe(PONGS, onPong)
  return () => {
    isClosed = true
    unsubscribe(PONGS, onPong)
    void client.disconnect()
  }
}
