/** The Agent Client Protocol, version 1: an editor's requests, for any number of sessions. */
import {
  type AgentContext,
  type AuthMethod,
  agent,
  type ClientCapabilities,
  type InitializeResponse,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk'
import { version } from '../../package.json'
import { messageOf, UserError } from '../core/errors'
import { loadSetup, type SessionOptions } from '../runtime'
import { configure } from './controls'
import { deleteStored, listStored } from './stored'
import type { Thread } from './thread'
import { createThreads, type Wanted } from './threads'
import { openWire } from './wire'

interface Launch {
  /** For every session, but for its folder. */
  options: SessionOptions
  answerMs: number
  output: { out(text: string): void; warn(message: string): void }
  halted: Promise<unknown>
}

interface Opening {
  params: Wanted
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

export async function serve({ options, answerMs, output, halted }: Launch): Promise<void> {
  const wire = openWire(output.out)
  const threads = createThreads(options)
  const leaving = new AbortController()
  let can: ClientCapabilities = {}

  async function open({ params, client, requestId }: Opening, id?: string): Promise<Thread> {
    const thread = await threads.open(params, { client, can, answerMs, gone: leaving.signal }, id)
    void wire.replied(requestId).then(thread.begin)
    return thread
  }

  const reopen = (opening: Opening, id: string) => threads.inOrder(id, () => open(opening, id))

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
        await threads.inOrder(params.sessionId, () => threads.close(threads.get(params.sessionId).session.id))
        return {}
      }),
    )
    .onRequest(
      'session/delete',
      worded(async ({ params }) => {
        await threads.inOrder(params.sessionId, async () => {
          await threads.close(params.sessionId)
          await deleteStored(options, params.sessionId, output.warn)
        })
        return {}
      }),
    )
    .onRequest(
      'session/set_mode',
      worded(async ({ params, signal }) => {
        await configure(threads.get(params.sessionId).session, 'mode', params.modeId, signal)
        return {}
      }),
    )
    .onRequest(
      'session/set_config_option',
      worded(async ({ params, signal }) => {
        const thread = threads.get(params.sessionId)
        await configure(thread.session, params.configId, params.value, signal)
        return { configOptions: (await thread.describe()).configOptions }
      }),
    )
    .onRequest(
      'session/prompt',
      worded(async ({ params, signal }) => {
        const thread = threads.get(params.sessionId)
        if (leaving.signal.aborted) return { stopReason: 'cancelled' as const }
        signal.addEventListener('abort', thread.cancel)
        const answered = thread.prompt(params.prompt)
        return { stopReason: await answered.finally(() => signal.removeEventListener('abort', thread.cancel)) }
      }),
    )
    // Last, since the SDK tries its handlers in turn, and this must not overtake the prompt that it cancels.
    .onNotification('session/cancel', ({ params }) => threads.cancel(params.sessionId))
    .connect(wire.stream)

  try {
    await Promise.race([wire.ended, halted])
  } finally {
    leaving.abort(new Error('it has gone'))
    threads.ids().forEach(threads.cancel)
    await wire.allReplied()
    await Promise.all(threads.ids().map(threads.close))
  }
}
