/** One server over a session: its state, what it offers, and requests that outlive a lost connection. */
import type { Client, ElicitRequestParams, Prompt, RequestOptions, Tool } from '@modelcontextprotocol/client'
import type { Env } from '../../core/env'
import { codeOf, messageOf } from '../../core/errors'
import type { Elicitation, Elicited, ServerConfig, ServerStatus } from '../../core/mcp'
import { formatDuration, oneLine } from '../../core/text'
import { unlessAborted } from '../../host/abort'
import type { Connection } from './connect'
import { credentialsOf, NeedsLogin } from './credentials'

const KEPT_LOG = 8000
const DISABLED = {
  status: 'disabled',
  cause: undefined,
  tools: [],
  prompts: [],
  hasResources: false,
  instructions: undefined,
} as const

export interface Limits {
  startMs: number
  callMs: number
  /** How long a step waits for a server that is starting, or listing its tools again. */
  waitMs: number
}

export interface ServerPorts {
  cwd: string
  home: string
  childEnv(): Env
  limits: Limits
  /** Hears of each OAuth token and client secret before it is used, so that it can be masked. */
  holdSecret?(secret: string): void
  elicit(asked: Elicitation, signal: AbortSignal): Promise<Elicited>
  onChange(server: Server): void
}

interface State {
  status: ServerStatus
  /** Why it is not connected. */
  cause?: string | undefined
  /** These stay when the connection is lost, since the next call starts it again. */
  tools: readonly Tool[]
  prompts: readonly Prompt[]
  hasResources: boolean
  instructions?: string | undefined
  protocol?: string | undefined
  info?: { name: string; version: string } | undefined
  /** What was not understood. */
  notes: readonly string[]
}

export interface Server {
  config: ServerConfig
  /** A new object after each change. */
  state(): State
  /** The end of what it printed besides messages. */
  log(): string
  /** Connects anew. It never rejects: the state says how it went. */
  start(): Promise<void>
  /** Ends the connection, and offers nothing until the next `start`. */
  disable(): void
  /** Waits a short while for what is under way. */
  settled(): Promise<void>
  /** Connects if need be, and binds the request by the time limit. */
  use<Result>(
    request: (client: Client, options: RequestOptions) => Promise<Result>,
    signal: AbortSignal,
  ): Promise<Result>
  close(): void
}

export function createServer(config: ServerConfig, ports: ServerPorts): Server {
  const { name, address } = config
  const { cwd, home, limits } = ports
  const closing = new AbortController()
  const notes = new Set<string>()
  const requests = new Set<{ signal: AbortSignal; timer: NodeJS.Timeout }>()
  let state: State = { status: 'pending', tools: [], prompts: [], hasResources: false, notes: [] }
  let [log, questions, isListDue] = ['', 0, false]
  let isDisabled = false
  let listing: Promise<unknown> = Promise.resolve()
  let live: Connection | undefined
  let opening: Promise<Connection> | undefined
  let underWay: Promise<unknown> = Promise.resolve()
  /** The token that the last attempt to connect had. */
  let tried: string | undefined

  const token = () =>
    'url' in address ? credentialsOf(home, name, address.url).read().login?.tokens.access_token : undefined

  function change(news: Partial<State>): void {
    // Whatever was under way must not bring it back.
    state = { ...state, ...news, ...(isDisabled && DISABLED), notes: [...notes] }
    if (!closing.signal.aborted) ports.onChange(server)
  }

  function fail(error: unknown): void {
    const isRefused = /Refused|REFUSED/.test(codeOf(error) ?? '')
    const cause = isRefused ? 'nothing listens at its address' : oneLine(messageOf(error), 400).replace(/[.?]$/, '')
    change({ status: error instanceof NeedsLogin ? 'needs-auth' : 'failed', cause })
  }

  /** Runs `work` within the time for starting, and has the next step wait a little for it. */
  function prepare<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const [late, patience] = [new AbortController(), Promise.withResolvers<void>()]
    const tooLate = () =>
      late.abort(new Error(`it did not answer within ${formatDuration(limits.startMs)} (MCP_TIMEOUT)`))
    const timers = [setTimeout(tooLate, limits.startMs), setTimeout(patience.resolve, limits.waitMs)]
    underWay = underWay.then(() => patience.promise)
    return work(AbortSignal.any([late.signal, closing.signal])).finally(() => {
      timers.forEach(clearTimeout)
      patience.resolve()
    })
  }

  async function list({ client, until }: Connection, signal: AbortSignal): Promise<Partial<State>> {
    const options = { ...until(signal), cacheMode: 'refresh' as const }
    notes.clear()
    const [{ tools }, { prompts }] = await Promise.all([
      client.listTools(undefined, options),
      client.listPrompts(undefined, options).catch((error) => {
        notes.add(`its prompts could not be listed: ${oneLine(messageOf(error), 200)}`)
        return state
      }),
    ])
    return { tools, prompts }
  }

  /** One at a time, so that no old list overtakes a new one, and a burst of changes costs two. */
  function listAgain(): void {
    if (isListDue) return
    isListDue = true
    listing = prepare(async (signal) => {
      await listing
      isListDue = false
      const connection = await opening
      if (connection) change(await list(connection, signal))
    }).catch((error) => {
      if (!live) return
      notes.add(`its tools could not be listed again: ${oneLine(messageOf(error), 200)}`)
      change({})
    })
  }

  /** The time that the user takes is not the server's, and the question ends with the request that led to it. */
  async function elicit(params: ElicitRequestParams, withdrawn: AbortSignal): Promise<Elicited> {
    const { message } = params
    const asked: Elicitation =
      params.mode === 'url'
        ? { mcp_server_name: name, message, mode: 'url', url: params.url, elicitation_id: params.elicitationId }
        : { mcp_server_name: name, message, mode: 'form', requested_schema: params.requestedSchema }
    const latest = [...requests].slice(-1).map(({ signal }) => signal)
    questions++
    try {
      return await ports.elicit(asked, AbortSignal.any([withdrawn, closing.signal, ...latest]))
    } finally {
      questions--
      for (const { timer } of requests) timer.refresh()
    }
  }

  function drop(): void {
    const old = live
    live = opening = undefined
    old?.close()
  }

  async function open(signal: AbortSignal): Promise<Connection> {
    let connection: Connection | undefined
    try {
      const { connect } = await import('./connect')
      tried = token()
      connection = await connect(
        config,
        {
          cwd,
          home,
          env: ports.childEnv(),
          holdSecret: (secret) => ports.holdSecret?.(secret),
          log(text) {
            log = (log + text).slice(-KEPT_LOG)
          },
          note: (text) => notes.add(oneLine(text, 300)),
          elicit,
          onListChanged: listAgain,
          onClose(closed, cause) {
            if (closed !== live) return
            drop()
            fail(new Error(cause))
          },
        },
        signal,
      )
      const { client } = connection
      const lists = await list(connection, signal)
      signal.throwIfAborted()
      if (isDisabled) throw new Error('it is turned off')
      if (!client.transport) throw new Error('it closed the connection')
      live = connection
      change({
        ...lists,
        status: 'connected',
        cause: undefined,
        hasResources: !!client.getServerCapabilities()?.resources,
        instructions: client.getInstructions(),
        info: client.getServerVersion(),
        protocol: client.getNegotiatedProtocolVersion(),
      })
      return connection
    } catch (error) {
      const cause = signal.aborted ? signal.reason : (connection?.explained(error) ?? error)
      connection?.close()
      opening = undefined
      fail(cause)
      throw cause
    }
  }

  function connected(): Promise<Connection> {
    if (isDisabled) return Promise.reject(new Error('it is turned off'))
    opening ??= prepare(open)
    return opening
  }

  async function send<Result>(
    request: (client: Client, options: RequestOptions) => Promise<Result>,
    signal: AbortSignal,
    mayRepeat: boolean,
  ): Promise<Result> {
    const connection = await unlessAborted(connected(), signal)
    const limit = config.timeoutMs ?? limits.callMs
    const ending = new AbortController()
    const tooLate = () => questions > 0 || ending.abort(new Error(`it did not answer within ${formatDuration(limit)}`))
    const mine = { signal: AbortSignal.any([signal, ending.signal]), timer: setTimeout(tooLate, limit) }
    requests.add(mine)
    try {
      const result = await request(connection.client, connection.until(mine.signal))
      if (state.status === 'needs-auth') change({ status: 'connected', cause: undefined })
      return result
    } catch (error) {
      if (mine.signal.aborted) throw mine.signal.reason
      if (error instanceof NeedsLogin) fail(error)
      if (connection.isForgotten(error) && mayRepeat) {
        if (live === connection) drop()
        return send(request, signal, false)
      }
      const pages = connection.pagesWanted(error)
      for (const page of pages)
        if ((await elicit(page, signal)).action !== 'accept')
          throw new Error('it needs a step in the browser, which was declined')
      if (pages.length > 0)
        throw new Error('the user has been sent to its web page. Try again once they have finished there')
      throw connection.explained(error)
    } finally {
      clearTimeout(mine.timer)
      requests.delete(mine)
      ending.abort()
    }
  }

  function hasNewLogin(): boolean {
    try {
      return state.status === 'needs-auth' && !opening && token() !== tried
    } catch {
      return true // Connecting says what is wrong with the record.
    }
  }

  const server: Server = {
    config,
    state: () => state,
    log: () => log.toWellFormed(),
    async start() {
      isDisabled = false
      if (live) drop()
      await connected().catch(() => {})
    },
    disable() {
      isDisabled = true
      if (live) drop()
      change({})
    },
    async settled() {
      if (hasNewLogin()) server.start()
      await underWay
    },
    use: (request, signal) => send(request, signal, true),
    close() {
      closing.abort(new Error('the session has ended'))
      drop()
    },
  }
  return server
}
