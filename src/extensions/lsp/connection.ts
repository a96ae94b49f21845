/** One language server's process, and the protocol's opening. Whatever goes wrong ends it for good. */
import { basename } from 'node:path'
import { PassThrough, Writable } from 'node:stream'
import { pathToFileURL } from 'node:url'
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from 'vscode-jsonrpc/node'
import { isObject, type JsonObject, objectOf } from '../../core/content'
import type { Env } from '../../core/env'
import { messageOf } from '../../core/errors'
import { isTooDeep, TOO_DEEP } from '../../core/nesting'
import { formatDuration, oneLine } from '../../core/text'
import { startServerProcess } from '../../host/server-process'
import { within } from '../../tools/within'
import type { ServerConfig } from './declaration'

const STARTUP_MS = 30_000
const MAX_MESSAGE = 8_000_000
const MAX_PER_MINUTE = 50_000_000

export interface Launch {
  config: ServerConfig
  program: string
  root: string
  env: Env
  /** Called once, and not after `close`. */
  onFailure(why: string): void
}

export interface Connection {
  /** The server's capabilities. It rejects if the server does not start. */
  ready: Promise<JsonObject>
  /** Aborted once it has failed or been closed. */
  ended: AbortSignal
  request(method: string, params: object): Promise<unknown>
  notify(method: string, params: object): void
  close(): void
}

const CAPABILITIES = {
  workspace: { configuration: true, workspaceFolders: true, symbol: {} },
  textDocument: {
    synchronization: { didSave: true },
    publishDiagnostics: { versionSupport: true },
    diagnostic: {},
    hover: { contentFormat: ['markdown', 'plaintext'] },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
  },
}

const sectionOf = (settings: unknown, section = '') =>
  section
    .split('.')
    .filter(Boolean)
    .reduce((outer, name) => (isObject(outer) ? outer[name] : undefined), settings) ?? null

export function connect(
  { config, program, root, env, onFailure }: Launch,
  onPublish: (params: unknown) => void,
): Connection {
  const end = new AbortController()
  const incoming = new PassThrough()
  const output = { unread: 0, recent: 0, since: performance.now(), stderr: '' }

  function isTolerable(text: string): boolean {
    if (performance.now() - output.since > 60_000) Object.assign(output, { recent: 0, since: performance.now() })
    output.recent += text.length
    if (output.recent > MAX_PER_MINUTE || output.unread > MAX_MESSAGE) fail('wrote too much')
    return !end.signal.aborted
  }

  const child = startServerProcess([program, ...(config.args ?? [])], {
    cwd: root,
    env,
    onStdout(text) {
      output.unread += text.length
      if (isTolerable(text)) incoming.write(text)
    },
    onStderr(text) {
      if (isTolerable(text)) output.stderr = (output.stderr + text).slice(-300)
    },
  })
  const outgoing = new Writable({
    decodeStrings: false,
    write(chunk, _, done) {
      child.write(String(chunk))
      done()
    },
  })
  const reader = new StreamMessageReader(incoming)
  // Its timer would keep Latigo from exiting.
  reader.partialMessageTimeout = 0
  const rpc = createMessageConnection(reader, new StreamMessageWriter(outgoing), undefined, {
    messageStrategy: {
      handleMessage(message, next) {
        output.unread = 0
        return isTooDeep(message) ? fail(`wrote a message that is ${TOO_DEEP}`) : next(message)
      },
    },
  })

  function close(why = 'was stopped'): void {
    if (end.signal.aborted) return
    end.abort(new Error(`The language server ${why}.`))
    rpc.dispose()
    child.stop()
  }

  function fail(why: string): void {
    if (end.signal.aborted) return
    close(why)
    onFailure(why)
  }

  const request: Connection['request'] = (method, params) =>
    Promise.try(() => rpc.sendRequest(method, params)).catch((error: unknown) => {
      throw end.signal.reason ?? error
    })
  const notify: Connection['notify'] = (method, params) =>
    void Promise.try(() => rpc.sendNotification(method, params)).catch(() => {})

  child.ended.then((how) => fail(output.stderr.trim() ? `${how}, saying "${oneLine(output.stderr, 300)}"` : how))
  rpc.onError(() => fail('wrote something that is not a protocol message'))
  rpc.onNotification('textDocument/publishDiagnostics', onPublish)
  const uri = pathToFileURL(root).href
  const workspaceFolders = [{ uri, name: basename(root) }]
  rpc.onRequest('workspace/configuration', ({ items }: { items: { section?: string }[] }) =>
    items.map(({ section }) => sectionOf(config.settings, section)),
  )
  rpc.onRequest('workspace/workspaceFolders', () => workspaceFolders)
  rpc.onRequest('workspace/applyEdit', () => ({ applied: false }))
  // Some servers give up if such a request as `client/registerCapability` is refused.
  rpc.onRequest(() => null)
  rpc.listen()

  async function initialize(): Promise<JsonObject> {
    const { initializationOptions, settings = {}, startupTimeout = STARTUP_MS } = config
    const asked = request('initialize', {
      processId: process.pid,
      clientInfo: { name: 'Latigo' },
      rootUri: uri,
      workspaceFolders,
      initializationOptions,
      capabilities: CAPABILITIES,
    }).catch((error: unknown) => fail(`refused to start: ${oneLine(messageOf(error), 300)}`))
    const answer = await within(startupTimeout, asked)
    if (!isObject(answer)) fail(`did not start within ${formatDuration(startupTimeout)}`)
    end.signal.throwIfAborted()
    notify('initialized', {})
    notify('workspace/didChangeConfiguration', { settings })
    return objectOf(objectOf(answer).capabilities)
  }

  return { ready: initialize(), ended: end.signal, request, notify, close: () => close() }
}
