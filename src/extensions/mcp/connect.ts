/** One connection to a server, over any transport and in either generation of the protocol. */
import {
  Client,
  type ElicitRequestParams,
  type ElicitResult,
  type FetchLike,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  UrlElicitationRequiredError,
} from '@modelcontextprotocol/client'
import { version } from '../../../package.json'
import { isObject, parseJson } from '../../core/content'
import type { Env } from '../../core/env'
import { messageOf } from '../../core/errors'
import type { Elicited, RemoteAddress, ServerConfig } from '../../core/mcp'
import { oneLine } from '../../core/text'
import { unlessAborted } from '../../host/abort'
import { run } from '../../host/process'
import { bearerFetch } from './bearer'
import { credentialsOf } from './credentials'
import { inProcessTransport } from './in-process'
import { mendReplies } from './mend'
import { stdioTransport } from './stdio'
import { webSocketTransport } from './websocket'

/** The library's time limit, where the caller keeps one of its own. */
const NEVER = 2 ** 31 - 1
const HELPER_MS = 10_000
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

async function headersOf({ headers, headersHelper }: RemoteAddress, { cwd, env }: Wiring, signal: AbortSignal) {
  if (!headersHelper) return headers
  const limits = { signal, timeoutMs: HELPER_MS, maxBytes: 100_000, isTethered: true }
  const { code, stdout, stderr } = await run(['/bin/sh', '-c', headersHelper], { cwd, env, ...limits })
  const printed = parseJson(stdout)
  if (code !== 0 || !isObject(printed))
    throw new Error(`its headersHelper must print a JSON object and exit with 0. ${oneLine(stderr, 200)}`.trim())
  return { ...headers, ...Object.fromEntries(Object.entries(printed).map(([name, value]) => [name, String(value)])) }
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

  async function openTransport(): Promise<Transport> {
    if (address.type === 'stdio')
      return stdioTransport(address, { ...wiring, onEnd: (text) => (cause ??= new Error(text)) })
    if (address.type === 'sdk') return inProcessTransport(address.channel)
    const headers = await headersOf(address, wiring, signal)
    if (address.type === 'ws') return webSocketTransport(address.url, headers)
    const bearer = bearerFetch(config.name, credentialsOf(wiring.home, config.name, address.url), wiring.holdSecret)
    const authorized: FetchLike = (url, init) =>
      bearer(url, init).catch((error) => {
        if (!isOpen) cause = error
        throw error
      })
    const hasOwnKey = Object.keys(headers).some((name) => /^authorization$/i.test(name))
    const options = { requestInit: { headers }, ...(!hasOwnKey && { fetch: authorized }) }
    return new (address.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport)(
      new URL(address.url),
      options,
    )
  }

  let isOpen = false
  const transport = await openTransport()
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
    until: (signal) => ({ signal, timeout: NEVER }),
    isForgotten: (error) => error instanceof SdkHttpError && error.status === 404 && !!transport.sessionId,
    pagesWanted: (error) => (error instanceof UrlElicitationRequiredError ? error.elicitations : []),
    explained: (error) => cause ?? plainly(error),
    close: () => void transport.close().catch(() => {}),
  }
  client.onerror = (error) => {
    wiring.log(`${messageOf(error)}\n`)
    // The stream would come back by itself, as a new session that was never initialised.
    if (error instanceof SseError) connection.close()
  }

  try {
    signal.throwIfAborted()
    await unlessAborted(client.connect(transport, connection.until(signal)), signal)
  } catch (error) {
    connection.close()
    throw signal.aborted ? signal.reason : (cause ?? error)
  }
  isOpen = true
  cause = undefined
  mendReplies(transport, client.getProtocolEra() === 'modern', wiring.note)
  client.onclose = () => wiring.onClose(connection, cause?.message ?? 'it closed the connection')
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
