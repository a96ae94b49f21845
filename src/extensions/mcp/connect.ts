/** One connection to a server, over any transport and in either generation of the protocol. */
import {
  Client,
  type ElicitRequestParams,
  type ElicitResult,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  type Transport,
  UrlElicitationRequiredError,
} from '@modelcontextprotocol/client'
import { version } from '../../../package.json'
import { type Env, LONGEST_TIMER_MS } from '../../core/env'
import { messageOf } from '../../core/errors'
import type { Elicited, ServerConfig } from '../../core/mcp'
import { oneLine } from '../../core/text'
import { unlessAborted } from '../../host/abort'
import { inProcessTransport } from './in-process'
import { refuseDeepMessages } from './limits'
import { mendReplies } from './mend'
import { remoteTransport } from './remote'
import { stdioTransport } from './stdio'

const MAX_PAGES = 200

export interface Wiring {
  cwd: string
  env: Env
  /** Latigo's own folder. */
  home: string
  holdSecret(secret: string): void
  log(text: string): void
  /** Something that the server offers was not understood. */
  note(text: string): void
  elicit(params: ElicitRequestParams, signal: AbortSignal): Promise<Elicited>
  onListChanged(): void
  onClose(connection: Connection, cause: string): void
}

export interface Connection {
  client: Client
  /** For a request that ends only by its signal. */
  until(signal: AbortSignal): { signal: AbortSignal; timeout: number }
  /** The server has forgotten the session, so it did nothing, and the request can be made again. */
  isForgotten(error: unknown): boolean
  /** The pages that the user must visit before the request can succeed. */
  pagesWanted(error: unknown): ElicitRequestParams[]
  explained(error: unknown): unknown
  close(): void
}

/** The library's own words for these name its internals. */
function plainly(error: unknown): unknown {
  if (error instanceof SdkHttpError)
    return new Error(`it answered HTTP ${error.status} ${oneLine(String(error.data.text ?? ''), 200)}`.trim())
  if (error instanceof SdkError && error.code === SdkErrorCode.InvalidResult)
    return new Error('its answer does not have the form that the protocol requires')
  return error instanceof SdkError && error.cause ? error.cause : error
}

async function attempt(config: ServerConfig, mode: 'auto' | 'legacy', wiring: Wiring, signal: AbortSignal) {
  const { address } = config
  /** The real cause of a failure, which the library reports only as a closed connection or a network error. */
  let cause: Error | undefined
  let isOpen = false
  /** Aborted by a message past the limits. That comes ahead of any `cause`, which the closing may bring about. */
  const refused = new AbortController()

  function refuse(why: string): void {
    refused.abort(new Error(why))
    connection.close()
  }

  async function openTransport(): Promise<Transport> {
    if (address.type === 'stdio')
      return stdioTransport(address, { ...wiring, refuse, onEnd: (text) => (cause ??= new Error(text)) })
    if (address.type === 'sdk') return inProcessTransport(address.channel)
    function onFailure(error: Error): void {
      if (!isOpen) cause = error
    }
    return remoteTransport(config.name, address, { ...wiring, signal, refuse, onFailure })
  }

  const transport = await openTransport()
  refuseDeepMessages(transport, refuse)
  const onChange = { autoRefresh: false, debounceMs: 0, onChanged: wiring.onListChanged }
  const client = new Client(
    { name: 'latigo', version },
    {
      capabilities: { elicitation: { form: { applyDefaults: true }, url: {} } },
      versionNegotiation: { mode },
      listChanged: { tools: onChange, prompts: onChange },
      listMaxPages: MAX_PAGES,
      // Or it would write to the terminal.
      logger: { warn: (text) => wiring.note(String(text).replace('[mcp-sdk] ', '')) },
    },
  )
  client.setRequestHandler(
    'elicitation/create',
    ({ params }, { mcpReq }) => wiring.elicit(params, mcpReq.signal) as Promise<ElicitResult>,
  )
  const connection: Connection = {
    client,
    until: (signal) => ({ signal, timeout: LONGEST_TIMER_MS }),
    isForgotten: (error) => error instanceof SdkHttpError && error.status === 404 && !!transport.sessionId,
    pagesWanted: (error) => (error instanceof UrlElicitationRequiredError ? error.elicitations : []),
    explained: (error) => refused.signal.reason ?? cause ?? plainly(error),
    close: () => void transport.close().catch(() => {}),
  }
  client.onerror = (error) => {
    wiring.log(`${messageOf(error)}\n`)
    // The stream would come back by itself, as a new session that was never initialised.
    if (error instanceof SseError) connection.close()
  }

  const over = AbortSignal.any([signal, refused.signal])
  try {
    over.throwIfAborted()
    await unlessAborted(client.connect(transport, connection.until(over)), over)
  } catch (error) {
    connection.close()
    throw over.reason ?? cause ?? error
  }
  isOpen = true
  cause = undefined
  mendReplies(transport, client.getProtocolEra() === 'modern', wiring.note)
  client.onclose = () =>
    wiring.onClose(connection, messageOf(refused.signal.reason ?? cause ?? 'it closed the connection'))
  return connection
}

/**
 * Over HTTP, asking which generation a server speaks costs one request. Elsewhere an older server may exit or fall
 * silent at the question, so the handshake comes first, and the question only if that is refused.
 */
export async function connect(config: ServerConfig, wiring: Wiring, signal: AbortSignal): Promise<Connection> {
  const isHttp = config.address.type === 'http'
  try {
    return await attempt(config, isHttp ? 'auto' : 'legacy', wiring, signal)
  } catch (first) {
    const mayBeTheOther = isHttp
      ? first instanceof SdkError && first.code === SdkErrorCode.EraNegotiationFailed
      : first instanceof ProtocolError
    if (!mayBeTheOther) throw plainly(first)
    return attempt(config, isHttp ? 'legacy' : 'auto', wiring, signal).catch((second) => {
      throw plainly(isHttp ? second : first)
    })
  }
}
