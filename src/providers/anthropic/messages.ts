/** One attempt at a reply, through whichever of Anthropic's clients reaches the server. */

import type { Anthropic, BaseAnthropic } from '@anthropic-ai/sdk'
import { NO_USAGE } from '../../core/ledger'
import type { Failure, Provider } from '../../core/model'
import { unlessAborted } from '../../host/abort'
import { bodyWriter } from '../body'
import type { Connection } from '../endpoint'
import { brokenStream, notAReply, serverFailure, transportFailure } from '../failure'
import { NO_SDK_TIMEOUT, watchedFetch } from '../http'
import { noting } from '../search'
import { serverErrorOf } from './errors'
import { extraHeaders } from './headers'
import { type Events, eventsOf, readReply } from './reply'
import { requestEncoder } from './request'
import { noteSearch, searchTool } from './search'

/** What differs between Anthropic's own API and each cloud. */
export interface Platform {
  open(options: ReturnType<typeof clientOptions>): BaseAnthropic
  /** A cloud's client rewrites the request, so it must get the object and not the bytes. */
  takesBytes?: boolean
  /** For the errors that only this platform has. */
  failureOf?(error: unknown): Failure | undefined
}

const clientOptions = (connection: Connection) =>
  ({
    baseURL: connection.endpoint.baseUrl,
    defaultHeaders: extraHeaders(connection),
    fetch: watchedFetch(connection.timeouts),
    maxRetries: 0,
    timeout: NO_SDK_TIMEOUT,
    streamIdleTimeout: null,
    openTelemetry: false,
    logLevel: 'off',
  }) as const

export function providerOn(platform: Platform, connection: Connection): Provider {
  const encode = requestEncoder(connection)
  const write = platform.takesBytes ? bodyWriter() : undefined
  let client: BaseAnthropic | undefined

  function failureOf(error: unknown, hasAnswered: boolean): Failure {
    const said = serverErrorOf(error)
    return (
      platform.failureOf?.(error) ??
      (said ? serverFailure(said, connection) : transportFailure(error, connection, hasAnswered))
    )
  }

  return async function* stream(prompt, signal) {
    const { search } = prompt
    const body = { ...encode(prompt), ...(search && { tools: [searchTool(search.domains)] }) }
    using written = write?.(body)
    const options = { body, ...written?.options, stream: prompt.stream, signal }
    function send<Answer>(): Promise<Answer> {
      client ??= platform.open(clientOptions(connection))
      // Not `messages.create`, which prints a warning of its own at every step for a model that is being retired.
      // The signal does not reach a cloud's search for credentials, which may be waiting for a browser.
      return unlessAborted(client.post<Answer>('/v1/messages', options), signal)
    }
    const spent = { usage: NO_USAGE }
    let hasAnswered = false
    try {
      const whole = prompt.stream ? undefined : await send<Anthropic.Message | undefined>()
      const events = prompt.stream ? await send<Events>() : eventsOf(whole)
      if (!events) return notAReply(whole, connection)
      hasAnswered = true
      const reply = yield* readReply(
        search ? noting(events, search.searched, noteSearch) : events,
        prompt.usedCallIds,
        spent,
      )
      return reply ?? { ...brokenStream(connection), ...spent }
    } catch (error) {
      const failure = failureOf(error, hasAnswered)
      // A client holds on to the credentials that it found, or did not, and the user may now log in again.
      if (failure.type === 'auth' || failure.type === 'network') client = undefined
      return { ...failure, ...spent }
    }
  }
}
