// A model server on loopback that answers from a script and is stricter than the vendors are.
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo, Socket } from 'node:net'
import { buffer, text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { bedrock } from './anthropic/bedrock'
import { anthropic } from './anthropic/protocol'
import { grantToken, TOKEN_PATH, vertex } from './anthropic/vertex'
import { chat } from './chat/protocol'
import { parseJson } from './content'
import { sendFailure, sendReply } from './deliver'
import { gemini } from './gemini/protocol'
import { judge } from './judge'
import { responses } from './responses/protocol'
import { stepQueue } from './script'
import type { Conversation, LookUp, ModelRequest, Protocol, ScriptStep, ServerOptions, Violation } from './types'

const PROTOCOLS = [anthropic, bedrock, vertex, chat, responses, gemini]

/** Where servers tell of their models. */
const LOOK_UPS = /\/models(\/[^:]+)?$|^\/(props|api\/(ps|show|tags|generate))$/

export async function startFakeServer(script: ScriptStep[] = [], options: ServerOptions = {}) {
  const steps = stepQueue(script)
  const threads = new Map(Object.entries(options.threads ?? {}).map(([key, own]) => [key, stepQueue(own)]))
  const take = (request: ModelRequest) => (threads.get(request.thread ?? '') ?? steps).take(request)
  const routes = PROTOCOLS.map((protocol) => ({ protocol, verdictOn: judge(protocol, options, take) }))
  const requests: ModelRequest[] = []
  const lookUps: LookUp[] = []
  const violations: Violation[] = []
  const sockets: Socket[] = []

  async function answerLookUp(incoming: IncomingMessage, response: ServerResponse, path: string) {
    const { method = '', headers } = incoming
    const lookUp = { method, path, headers, body: parseJson(await text(incoming)) }
    lookUps.push(lookUp)
    const answer = await options.lookUp?.(lookUp)
    response.writeHead(answer === undefined ? 404 : 200, { 'content-type': 'application/json' })
    response.end(JSON.stringify(answer ?? {}))
  }

  async function handle(incoming: IncomingMessage, response: ServerResponse) {
    const path = incoming.url?.split('?')[0] ?? ''
    const route = routes.find(({ protocol }) => incoming.method === 'POST' && protocol.path.test(path))
    if (path === TOKEN_PATH) return grantToken(incoming, response)
    if (!route && LOOK_UPS.test(path)) return answerLookUp(incoming, response, path)
    if (!route) {
      violations.push({ rule: 'known route', message: `${incoming.method} ${incoming.url}` })
      return void response.writeHead(404).end()
    }
    const { protocol, verdictOn } = route
    const request = await receive(incoming, protocol, sockets)
    if (!request) return
    const place = (key: string) => request.text.lastIndexOf(key)
    request.thread = [...threads.keys()].filter((key) => place(key) >= 0).sort((a, b) => place(b) - place(a))[0]
    const serial = requests.push(request)
    const refuse = (rule: string | undefined, refusal: { status: number; message?: string }) => {
      if (rule) violations.push({ rule, message: `request ${serial}: ${refusal.message}` })
      request.status = refusal.status
      sendFailure(response, protocol, refusal)
    }

    try {
      const verdict = await verdictOn(request)
      if ('refusal' in verdict) return refuse(verdict.rule, verdict.refusal)
      const { step, usage } = verdict
      for (const message of protocol.silentFaults?.(request.body) ?? [])
        violations.push({ rule: 'nothing is lost in silence', message: `request ${serial}: ${message}` })
      const status = step.status ?? 200
      Object.assign(request, { status, usage })
      if (step.delayMs) await sleep(step.delayMs, undefined, { ref: false })
      if (usage) await sendReply(response, protocol, { step, body: request.body, usage, serial })
      else sendFailure(response, protocol, { ...step, status })
    } catch (error) {
      // A failed expectation in a step, or a body so malformed that a rule tripped over it.
      const message = (error instanceof Error && error.stack) || String(error)
      if (!response.headersSent) return refuse('exception', { status: 400, message })
      violations.push({ rule: 'exception', message })
      response.destroy()
    }
  }

  // No idle timeout: a connection closes only when the client or a step closes it.
  const server = createServer({ keepAliveTimeout: 0 }, handle)
  server.on('connection', (socket) => sockets.push(socket.setNoDelay(true)))
  await once(server.listen(0, '127.0.0.1'), 'listening')

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    lookUps,
    connections: () => sockets.length,
    violations,
    script: steps.append,
    /** Adds steps to a child's script. */
    thread: (key: string, more: ScriptStep[]) =>
      threads
        .set(key, threads.get(key) ?? stepQueue([]))
        .get(key)
        ?.append(more),

    /** Every reason to fail the test. */
    problems: () => [
      ...violations.map(({ rule, message }) => `${rule}: ${message}`),
      ...[steps, ...threads.values()]
        .flatMap(({ unused }) => unused())
        .map((step) => `unused step: ${typeof step === 'function' ? step : JSON.stringify(step)}`),
    ],

    close() {
      server.close()
      for (const socket of sockets) socket.destroy()
    },
  }
}

/** Undefined when the client went away before its body was complete, as a killed one does. */
async function receive(incoming: IncomingMessage, protocol: Protocol, sockets: Socket[]) {
  const { socket, headers } = incoming
  const bytes = await buffer(incoming).catch(() => undefined)
  if (!bytes) return
  const path = incoming.url ?? ''
  const sent = parseJson(bytes.toString())
  const body = protocol.bodyOf?.(sent, path) ?? sent
  const request: ModelRequest = {
    ...conversationOf(protocol, body),
    protocol: protocol.name,
    path,
    body,
    headers,
    bytes: bytes.length,
    at: performance.now(),
    connection: sockets.indexOf(socket) + 1,
    get closed() {
      return socket.destroyed
    },
  }
  return request
}

function conversationOf(protocol: Protocol, body: unknown): Conversation {
  try {
    return protocol.conversation(body)
  } catch {
    // The body is malformed, and the rules are about to say how.
    return { results: [], userText: '', text: '', system: '', toolNames: [], images: [] }
  }
}
