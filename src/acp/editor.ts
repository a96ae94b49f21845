/** The client, as one session reaches it. */
import type {
  AgentContext,
  ClientCapabilities,
  ClientRequestMethod,
  ClientRequestParamsByMethod,
  ClientRequestResponsesByMethod,
  SessionUpdate,
} from '@agentclientprotocol/sdk'
import { unlessAborted } from '../host/abort'

export interface Connection {
  client: AgentContext
  can: ClientCapabilities
  /** How long the user has for a question. */
  answerMs: number
  /** Aborts when no answer can come any more. */
  gone: AbortSignal
}

export interface Editor extends Pick<Connection, 'can' | 'answerMs'> {
  update(update: SessionUpdate): void
  /** Rejects with an `Unanswered` after `ms`, and with the signal's reason once that aborts. */
  request<Method extends ClientRequestMethod>(
    method: Method,
    params: DistributiveOmit<ClientRequestParamsByMethod[Method], 'sessionId'>,
    signal: AbortSignal,
    ms: number,
  ): Promise<ClientRequestResponsesByMethod[Method]>
  /** Lets out what was held back: until it has its reply, an editor does not know the session. */
  open(sessionId: string): void
}

type DistributiveOmit<Type, Key extends string> = Type extends unknown ? Omit<Type, Key> : never

export class Unanswered extends Error {}

/** A write fails only once the editor has gone, which ends the run by itself. */
export const sendUpdate = ({ client }: Connection, sessionId: string, update: SessionUpdate): void =>
  void client.notify('session/update', { sessionId, update }).catch(() => {})

export function editorOn(connection: Connection): Editor {
  const { client, can, answerMs, gone } = connection
  const opened = Promise.withResolvers<string>()
  const held: SessionUpdate[] = []
  let id: string | undefined

  return {
    can,
    answerMs,
    update: (update) => (id ? sendUpdate(connection, id, update) : void held.push(update)),
    async request(method, params, signal, ms) {
      const late = new AbortController()
      const timer = setTimeout(() => late.abort(new Unanswered('the editor did not answer in time')), ms)
      const cancellationSignal = AbortSignal.any([signal, gone, late.signal])
      try {
        const sessionId = await unlessAborted(opened.promise, cancellationSignal)
        cancellationSignal.throwIfAborted()
        const whole = { ...params, sessionId } as ClientRequestParamsByMethod[typeof method]
        return await unlessAborted(client.request(method, whole, { cancellationSignal }), cancellationSignal)
      } finally {
        clearTimeout(timer)
      }
    },
    open(sessionId) {
      id = sessionId
      for (const update of held.splice(0)) sendUpdate(connection, sessionId, update)
      opened.resolve(sessionId)
    },
  }
}
