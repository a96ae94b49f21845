/** The Agent Client Protocol, version 1: an editor's requests, for any number of sessions. */
import { isAbsolute } from 'node:path'
import {
  type AgentContext,
  type AuthMethod,
  agent,
  type ClientCapabilities,
  type InitializeResponse,
  PROTOCOL_VERSION,
  RequestError,
  type ResumeSessionRequest,
} from '@agentclientprotocol/sdk'
import { version } from '../../package.json'
import { messageOf, UserError } from '../core/errors'
import { realPath, statPath } from '../host/paths'
import { loadSetup, type SessionOptions } from '../runtime'
import { configure } from './controls'
import { mcpConfigsOf } from './input'
import { deleteStored, findStored, listStored, notFound } from './stored'
import { openThread, type Thread } from './thread'
import { openWire } from './wire'

interface Launch {
  /** For every session, but for its folder. */
  options: SessionOptions
  answerMs: number
  output: { out(text: string): void; warn(message: string): void }
  halted: Promise<unknown>
}

interface Opening {
  params: Omit<ResumeSessionRequest, 'sessionId'>
  client: AgentContext
  requestId: unknown
}

const HOW_TO_LOG_IN = "Run latigo auth login in a terminal, or set the provider's key in the editor's entry for Latigo."
const KEY: AuthMethod = { id: 'key', name: 'Use a stored key', description: HOW_TO_LOG_IN }
const LOGIN: AuthMethod = { type: 'terminal', id: 'login', name: "Enter a provider's key", args: ['--login'] }

const introduction = (can: ClientCapabilities): InitializeResponse => ({
  protocolVersion: PROTOCOL_VERSION,
  agentInfo: { name: 'latigo', title: 'Latigo', version },
  authMethods: can.auth?.terminal ? [LOGIN, KEY] : [KEY],
  agentCapabilities: {
    loadSession: true,
    promptCapabilities: { image: true, embeddedContext: true },
    mcpCapabilities: { http: true, sse: true },
    sessionCapabilities: { list: {}, resume: {}, close: {}, delete: {}, additionalDirectories: {} },
  },
})

function protocolError(error: unknown): RequestError {
  if (error instanceof RequestError) return error
  if (!(error instanceof UserError)) return RequestError.internalError(undefined, messageOf(error))
  const { code } = error.topic === 'credentials' ? RequestError.authRequired() : RequestError.invalidParams()
  return new RequestError(code, error.message)
}

/** The SDK would put any other error's message where editors do not show it. */
const worded =
  <Context, Reply>(handle: (context: Context) => Promise<Reply>) =>
  (context: Context) =>
    handle(context).catch((error) => Promise.reject(protocolError(error)))

function requireFolder(path: string): string {
  if (isAbsolute(path) && statPath(path)?.isDirectory()) return realPath(path)
  throw new UserError(`"${path}" is not the absolute path of a folder.`)
}

export async function serve({ options, answerMs, output, halted }: Launch): Promise<void> {
  const wire = openWire(output.out)
  const threads = new Map<string, Thread>()
  /** The folders and servers that each open session was given. */
  const outfits = new WeakMap<Thread, { cwd: string; outfit: string }>()
  const changing = new Map<string, Promise<unknown>>()
  const leaving = new AbortController()
  let can: ClientCapabilities = {}

  function threadOf({ sessionId }: { sessionId: string }): Thread {
    const thread = threads.get(sessionId)
    if (!thread) throw notFound(sessionId, 'open')
    return thread
  }

  /** A session is locked until its closing is over, and an editor may ask for it again before that. */
  function inOrder<Value>(id: string, change: () => Promise<Value>): Promise<Value> {
    const changed = Promise.allSettled([changing.get(id)]).then(change)
    changing.set(id, changed)
    return changed.finally(() => changing.get(id) === changed && changing.delete(id))
  }

  async function close(id: string): Promise<void> {
    const thread = threads.get(id)
    threads.delete(id)
    await thread?.close()
  }

  async function open({ params, client, requestId }: Opening, key?: string): Promise<Thread> {
    const own: SessionOptions = {
      ...options,
      cwd: requireFolder(params.cwd),
      session: { from: key === undefined ? 'new' : { key } },
      extraFolders: [...options.extraFolders, ...(params.additionalDirectories ?? []).map(requireFolder)],
      mcpConfigs: [...(options.mcpConfigs ?? []), ...mcpConfigsOf(params.mcpServers ?? [])],
    }
    const outfit = JSON.stringify([own.extraFolders, own.mcpConfigs])
    let thread = key === undefined ? undefined : threads.get(key)
    if (!thread && key !== undefined && !(await findStored(own, key))) throw notFound(key, 'stored')
    const was = thread && outfits.get(thread)
    if (was && was.cwd !== own.cwd) throw new UserError(`The session ${key} belongs to ${was.cwd}. Resume it there.`)
    if (thread && was?.outfit !== outfit) {
      const { id, isStored } = thread.session
      if (!isStored()) own.session = { from: 'new', id }
      await close(id)
      thread = undefined
    }
    thread ??= await openThread(own, params.cwd, { client, can, answerMs, gone: leaving.signal })
    threads.set(thread.session.id, thread)
    outfits.set(thread, { cwd: own.cwd, outfit })
    void wire.replied(requestId).then(thread.begin)
    return thread
  }

  const reopen = (opening: Opening, id: string) => inOrder(id, () => open(opening, id))

  agent({ name: 'latigo' })
    .onRequest('initialize', ({ params }) => {
      can = params.clientCapabilities ?? {}
      return introduction(can)
    })
    .onRequest(
      'authenticate',
      worded(async ({ params: { methodId } }) => {
        if (methodId !== KEY.id && methodId !== LOGIN.id) throw new UserError(`There is no method "${methodId}".`)
        if (await (await loadSetup()).needsKey(options))
          throw new UserError(`No model is set up yet. ${HOW_TO_LOG_IN}`, 'credentials')
        return {}
      }),
    )
    .onRequest(
      'session/new',
      worded(async (context) => {
        const thread = await open(context)
        return { sessionId: thread.session.id, ...(await thread.describe()) }
      }),
    )
    .onRequest(
      'session/load',
      worded(async (context) => {
        const thread = await reopen(context, context.params.sessionId)
        thread.replay()
        return thread.describe()
      }),
    )
    .onRequest(
      'session/resume',
      worded(async (context) => (await reopen(context, context.params.sessionId)).describe()),
    )
    .onRequest(
      'session/list',
      worded(({ params }) => listStored(options, params)),
    )
    .onRequest(
      'session/close',
      worded(async ({ params }) => {
        await inOrder(params.sessionId, () => close(threadOf(params).session.id))
        return {}
      }),
    )
    .onRequest(
      'session/delete',
      worded(async ({ params }) => {
        await inOrder(params.sessionId, async () => {
          await close(params.sessionId)
          await deleteStored(options, params.sessionId, output.warn)
        })
        return {}
      }),
    )
    .onRequest(
      'session/set_mode',
      worded(async ({ params, signal }) => {
        await configure(threadOf(params).session, 'mode', params.modeId, signal)
        return {}
      }),
    )
    .onRequest(
      'session/set_config_option',
      worded(async ({ params, signal }) => {
        const thread = threadOf(params)
        await configure(thread.session, params.configId, params.value, signal)
        return { configOptions: (await thread.describe()).configOptions }
      }),
    )
    .onRequest(
      'session/prompt',
      worded(async ({ params, signal }) => {
        const thread = threadOf(params)
        if (leaving.signal.aborted) return { stopReason: 'cancelled' as const }
        signal.addEventListener('abort', thread.cancel)
        const answered = thread.prompt(params.prompt)
        return { stopReason: await answered.finally(() => signal.removeEventListener('abort', thread.cancel)) }
      }),
    )
    // Last, since the SDK tries its handlers in turn, and this must not overtake the prompt that it cancels.
    .onNotification('session/cancel', ({ params }) => threads.get(params.sessionId)?.cancel())
    .connect(wire.stream)

  try {
    await Promise.race([wire.ended, halted])
  } finally {
    leaving.abort(new Error('it has gone'))
    for (const thread of threads.values()) thread.cancel()
    await wire.allReplied()
    await Promise.all([...threads.keys()].map(close))
  }
}
