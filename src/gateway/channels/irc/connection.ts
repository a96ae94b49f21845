/** A registered IRC connection, on which a command can be followed to its end. */
import { Client, type Line } from 'irc-framework'
import * as z from 'zod/mini'
import { unlessAborted } from '../../../host/abort'

const REGISTER_MS = 60_000

const token = z.string().check(z.regex(/^[^\s\0:][^\s\0]*$/, 'It must be one word'))
const password = z.string().check(z.regex(/^[^\r\n\0]+$/, 'It must be one line'))

export const OPTIONS = z.strictObject({
  host: token,
  port: z.optional(z.int().check(z.gte(1), z.lte(65_535))),
  tls: z._default(z.boolean(), true),
  nick: token,
  sasl: z.optional(z.strictObject({ account: token, password })),
  serverPassword: z.optional(password),
  identity: z._default(z.enum(['account', 'hostmask']), 'account'),
  paceMs: z._default(z.int().check(z.gte(0), z.lte(60_000)), 1000),
})

export interface Connection {
  client: Client
  /** Resolves to all that the server sent until it had dealt with the command. One at a time. */
  exchange(command: string): Promise<Line[]>
}

/** 716 is for someone who takes messages only from people they have accepted. */
export const isRefusal = ({ command }: Line): boolean => /^([45]\d\d|716)$/.test(command)

/** `prepare` adds listeners before anything can arrive. */
export async function connect(
  { host, port, tls, nick, sasl, serverPassword }: z.output<typeof OPTIONS>,
  prepare: (client: Client) => void,
  onLost: (error: Error) => void,
): Promise<Connection> {
  const client = new Client()
  const lost = new AbortController()
  const registered = Promise.withResolvers<void>()
  let isRegistered = false
  let hear: ((line: Line) => void) | undefined
  let lastWords: string | undefined

  client.on('registered', () => {
    isRegistered = true
    registered.resolve()
  })
  client.on('sasl failed', ({ reason }) => registered.reject(new Error(`SASL failed: ${reason}`)))
  client.on('socket close', (error) => {
    lost.abort(new Error(`${host} closed the connection: ${lastWords ?? (error ? error.message : 'it gave no cause')}`))
    if (isRegistered) onLost(lost.signal.reason)
  })
  client.connection.on('message', (line) => {
    if (line.command === 'ERROR') lastWords = line.params.at(-1)
    // Of the nick or the password.
    if (/^(43[2367]|46[45])$/.test(line.command)) registered.reject(new Error(line.params.slice(1).join(': ')))
    hear?.(line)
  })
  prepare(client)
  client.connect({
    host,
    port: port ?? (tls ? 6697 : 6667),
    tls,
    rejectUnauthorized: true,
    nick,
    username: 'latigo',
    gecos: 'Latigo',
    password: serverPassword,
    // Without the empty one, the library would try the server's password as an account's.
    account: sasl ?? {},
    sasl_disconnect_on_fail: true,
    // Unpaced answers to CTCP would let anyone flood the bot off the server.
    version: null,
    auto_reconnect: false,
  })
  try {
    await unlessAborted(registered.promise, AbortSignal.any([lost.signal, AbortSignal.timeout(REGISTER_MS)]))
  } catch (error) {
    client.connection.end(null, true)
    throw error
  }

  // A server takes a client's lines in order, so the PONG comes after whatever it has to say of the command.
  function exchange(command: string): Promise<Line[]> {
    const mark = crypto.randomUUID().slice(0, 8)
    const lines: Line[] = []
    const { promise, resolve } = Promise.withResolvers<Line[]>()
    hear = (line) => {
      if (line.command !== 'PONG' || line.params.at(-1) !== mark) return void lines.push(line)
      hear = undefined
      resolve(lines)
    }
    client.raw(command)
    client.raw(`PING ${mark}`)
    return unlessAborted(promise, lost.signal)
  }
  return { client, exchange }
}
